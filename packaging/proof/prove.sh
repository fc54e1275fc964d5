#!/bin/sh
# Proves a bundle in a minimal Debian that has no network, as an ordinary user. Needs root and debootstrap.
#
#     prove.sh ARCHIVE [DEBIAN]
#
# DEBIAN is a root made earlier by `debootstrap --variant=minbase`. It is copied, not changed.
# The variable EARLIER may name an older release's archive, signed with the same key, to prove the upgrade from it.
set -eu

fail() {
    echo "prove.sh: $*" >&2
    exit 1
}

[ -f "${1:-}" ] || fail 'Give the archive that make bundle wrote: prove.sh ARCHIVE [DEBIAN]'
[ "$(id -u)" = 0 ] || fail 'Making and entering the Debian root needs root. The proof inside it runs without.'
[ $# = 2 ] || command -v debootstrap >/dev/null || fail 'debootstrap is not installed.'
archive=$(readlink -f -- "$1")
here=$(dirname "$(readlink -f -- "$0")")
checkout=$here/../..

work=$(mktemp -d "${TMPDIR:-/var/tmp}/pincite-proof.XXXXXX")
trap 'rm -rf --one-file-system "$work"' EXIT
trap 'exit 130' HUP INT TERM
debian=$work/debian
if [ $# = 2 ]; then
    cp -a "$2" "$debian"
else
    debootstrap --variant=minbase bookworm "$debian" >"$work/log" 2>&1 || fail "$(tail -n 5 "$work/log")"
fi

stick=$debian/media/stick
mkdir "$stick"
touch "$stick/bundle.tar.gz"
[ -z "${EARLIER:-}" ] || cp "$EARLIER" "$stick/earlier.tar.gz"
cp "$here/as_user.sh" "$here/front_ends.py" "$(dirname "$archive")/signing-key.pem" "$stick"
PYTHONPATH=$checkout "$checkout/.venv/bin/python" -B "$here/write_documents.py" "$stick/library"
chmod -R a+rX "$stick"
chroot "$debian" useradd --create-home alice

# The mounts belong to the new namespace and end with it.
# shellcheck disable=SC2016
unshare --net --mount --pid --fork --kill-child sh -euc '
    mount -t proc proc "$1/proc"
    mount -t tmpfs tmpfs "$1/dev/shm"
    mount -t devpts -o newinstance,ptmxmode=666 devpts "$1/dev/pts"
    mount --bind "$1/dev/pts/ptmx" "$1/dev/ptmx"
    mount --bind -o ro "$2" "$1/media/stick/bundle.tar.gz"
    chroot "$1" env -i HOME=/home/alice PATH=/home/alice/.local/bin:/usr/bin:/bin \
        setpriv --reuid alice --regid alice --clear-groups --no-new-privs sh /media/stick/as_user.sh
' sh "$debian" "$archive"
