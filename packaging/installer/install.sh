#!/bin/sh
# Installs, upgrades or removes Pincite. docs/install.md is the manual.
#
# A release is built up beside the running one, and one rename of the link `current` puts it in use.
# shellcheck disable=SC2015,SC3013  # `a && b || fail` is meant, and every Linux shell has -ef.
set -eu
umask 022
unset CDPATH PYTHONHOME PYTHONPATH
export LC_ALL=C

# What the oldest of llama.cpp's kernels in the bundle needs, as Linux names it.
CPU_FEATURES='sse4_2 avx avx2 bmi2 fma f16c'
KEPT_FILES='install.sh README.md LICENSE sbom.cdx.json'
KEPT_FOLDERS='docs licences policies systemd'
COPY_AGAIN='Copy the archive and unpack it again.'

usage() {
    cat <<END
usage: sh install.sh [--prefix FOLDER] [--key FILE] [--uninstall]

  --prefix FOLDER  install FOLDER/bin/pincite and FOLDER/lib/pincite (default: ~/.local)
  --key FILE       the public key that must have signed the bundle (default: the key of the
                   installed version, or the bundle's own on a first install)
  --uninstall      remove the program; the data and imported models stay
END
}

say() { printf '%s\n' "$*"; }

fail() {
    say "install.sh: $*" >&2
    exit 1
}

bad_usage() {
    say "install.sh: $*" >&2
    usage >&2
    exit 2
}

absolute() {
    case $1 in
        /*) say "$1" ;;
        \~/*) say "$HOME/${1#\~/}" ;;
        *) say "$PWD/$1" ;;
    esac
}

read_options() {
    prefix='' key='' action=install
    while [ $# -gt 0 ]; do
        option=$1
        shift
        case $option in
            --prefix=* | --key=*) set -- "${option%%=*}" "${option#*=}" "$@" ;;
            --prefix | --key)
                [ -n "${1:-}" ] || bad_usage "$option needs a value."
                if [ "$option" = --key ]; then key=$(absolute "$1"); else prefix=$(absolute "$1"); fi
                shift
                ;;
            --uninstall) action=uninstall ;;
            -h | --help) usage && exit ;;
            *) bad_usage "$option is not an option." ;;
        esac
    done
    if [ -z "$prefix" ]; then
        case $action:$bundle in
            uninstall:*/lib/pincite/releases/*) prefix=${bundle%/lib/pincite/releases/*} ;;
            *) prefix=${HOME:?is not set, so give --prefix}/.local ;;
        esac
    fi
    prefix=${prefix%/}
    root=$prefix/lib/pincite
    command=$prefix/bin/pincite
}

check_machine() {
    system=$(uname -sm)
    [ "$system" = 'Linux x86_64' ] || fail "This bundle is for Linux on x86-64, and this machine is $system."
    for tool in find flock grep gzip sed sha256sum tar; do
        command -v $tool >/dev/null || fail "Installing needs the program $tool, which is not on the path."
    done
    cpuinfo=${PINCITE_CPUINFO:-/proc/cpuinfo}
    flags=$(grep -m 1 '^flags' "$cpuinfo") || fail "The processor's features cannot be read from $cpuinfo."
    lacking=
    for feature in $CPU_FEATURES; do
        case "$flags " in *" $feature "*) ;; *) lacking="$lacking $feature" ;; esac
    done
    [ -z "$lacking" ] || fail "This processor is unsuitable: it lacks$lacking. Pincite needs an AVX2 processor." \
        "In a virtual machine, choose the host's processor type or x86-64-v3."
}

check_files() {
    say 'Checking the bundle.'
    for file in SHA256SUMS SHA256SUMS.sig; do
        [ -s $file ] || fail "The bundle is damaged: $file is missing or empty. $COPY_AGAIN"
    done
    report=$(sha256sum --check --strict --quiet SHA256SUMS 2>&1) ||
        fail "The bundle is damaged. $COPY_AGAIN$(printf '\n%s' "$report" | head -n 11)"
    # Folders are installed whole, so a file slipped into one would go in unchecked. Listed names are doubled for uniq.
    unlisted=$(
        {
            find . -mindepth 2 ! -type d -printf '%P\n'
            # shellcheck disable=SC2086
            printf '%s\n' release runtime.tar.gz launcher.sh selftest.py signing-key.pem $KEPT_FILES
            cut -c 67- SHA256SUMS | sed p
        } | sort | uniq -u | head -n 10
    )
    [ -z "$unlisted" ] ||
        fail "The bundle is damaged: SHA256SUMS does not list these. $COPY_AGAIN$(printf '\n%s' "$unlisted")"
}

release_field() { sed -n "s/^$1=//p" release; }

check_glibc() {
    needed=$(release_field glibc)
    found=$(getconf GNU_LIBC_VERSION 2>/dev/null) ||
        fail "Pincite needs glibc $needed or later, and this system has none."
    printf '%s\n' "$needed" "${found#glibc }" | sort -C -V ||
        fail "Pincite needs glibc $needed or later, and this system has $found."
}

choose_key() {
    if [ -n "$key" ]; then
        [ -f "$key" ] && [ -r "$key" ] || fail "The key $key cannot be read."
        key_origin='the key you gave'
    elif [ -f "$root/current/signing-key.pem" ]; then
        key=$root/current/signing-key.pem
        key_origin='the key of the installed version'
    else
        key=$bundle/signing-key.pem
        key_origin="the bundle's own key, which does not show who made it"
    fi
}

# check_signature OPENSSL
check_signature() {
    "$1" pkey -pubin -in "$key" -noout 2>/dev/null || fail "$key is not a public key in PEM form."
    "$1" dgst -sha256 -verify "$key" -signature SHA256SUMS.sig SHA256SUMS >/dev/null 2>&1 || {
        cmp -s "$key" signing-key.pem && fail "The bundle is damaged: its signature does not match. $COPY_AGAIN"
        fail "The bundle was not signed with $key_origin. If its maker has a new key, give that with --key."
    }
    fingerprint=$("$1" pkey -pubin -in "$key" -outform DER | sha256sum)
    say "Signed with $key_origin." && say "Key fingerprint: ${fingerprint%% *}"
}

command_is_ours() {
    [ "$(readlink "$command")" = "$root/current/pincite" ] || [ "$command" -ef "$root/current/pincite" ]
}

take_lock() {
    mkdir -p "$root" "$prefix/bin" 2>/dev/null && [ -w "$root" ] && [ -w "$prefix/bin" ] ||
        fail "You cannot write to $root and $prefix/bin. Choose another --prefix, or run this as their owner."
    exec 9<"$root"
    flock --nonblock 9 || fail "Another install.sh is at work in $root."
}

# Removes every release that no link names, then the links that lead nowhere. It never touches a real model folder.
tidy() {
    for folder in "$root"/releases/*; do
        [ "$folder" -ef "$root/current" ] || [ "$folder" -ef "$root/previous" ] || rm -rf "$folder"
    done
    for link in "$root"/models/*; do
        case $(readlink "$link") in ../current/*) [ -e "$link" ] || rm "$link" ;; esac
    done
    if command_is_ours && [ ! -e "$command" ]; then rm "$command"; fi
}

remove_if_empty() { rmdir "$root/releases" "$root/models" "$root" 2>/dev/null || true; }

finish() {
    status=$?
    tidy
    if [ ! -e "$root/current" ]; then
        remove_if_empty
        say 'Nothing was installed.' >&2
    elif [ ! "$release" -ef "$root/current" ]; then
        say 'The installed version is unchanged.' >&2
    fi
    exit $status
}

# holds_model RELEASE models/NAME
holds_model() { grep -F "  $2/" SHA256SUMS | (cd "$1" && sha256sum --check --status) 2>/dev/null; }

# Sets new_models to those that must be copied. The others are shared with the installed version.
check_space() {
    needed=$(release_field program_kilobytes)
    new_models=
    for model in models/*; do
        holds_model "$root/current" "$model" && continue
        new_models="$new_models $model"
        needed=$((needed + $(du -sk "$model" | cut -f 1)))
    done
    free=$(($(df -k --output=avail "$root" | tail -n 1)))
    [ "$free" -ge "$needed" ] ||
        fail "Installing needs $((needed / 1024)) MB in $root, which has $((free / 1024)) MB free."
}

unpack_runtime() {
    mkdir -p "$root/releases"
    release=$(mktemp -d "$root/releases/$version-XXXXXX")
    tar --extract --gzip --no-same-owner --file runtime.tar.gz --directory "$release" || fail 'Unpacking Python failed.'
    "$release/runtime/bin/openssl" version >/dev/null ||
        fail "The bundle's programs do not run in $root. Is it mounted noexec?"
}

install_program() {
    say "Installing Pincite $version."
    # The site's pip settings could name an index or another target.
    PIP_CONFIG_FILE=/dev/null TMPDIR=$release "$release/runtime/bin/python3" -I -m pip --isolated install --quiet \
        --no-index --no-deps --no-cache-dir --disable-pip-version-check --no-warn-script-location \
        --root-user-action ignore wheels/*.whl || fail 'Installing the Python packages failed.'
    # shellcheck disable=SC2086
    cp -R SHA256SUMS SHA256SUMS.sig $KEPT_FILES $KEPT_FOLDERS "$release"
    cp "$key" "$release/signing-key.pem"
    cp launcher.sh "$release/pincite"
    chmod +x "$release/pincite"
}

install_models() {
    mkdir -p "$release/models" "$root/models"
    for model in $new_models; do
        say "Copying the model ${model#models/}."
        cp -R "$model" "$release/models" && holds_model "$release" "$model" || fail "Copying $model failed."
    done
    # Models that this bundle lacks stay too, because the settings may name them.
    for model in "$root"/current/models/*; do
        if [ -d "$model" ] && [ ! -e "$release/models/${model##*/}" ]; then
            cp -R --link "$model" "$release/models" 2>/dev/null || cp -R --remove-destination "$model" "$release/models"
        fi
    done
    for model in "$release"/models/*; do
        link=$root/models/${model##*/}
        if [ -d "$link" ] && [ ! -L "$link" ]; then
            say "Your own $link stays in use. To use the bundle's, delete it and install again."
        else
            ln -sfn "../current/models/${model##*/}" "$link"
        fi
    done
}

try_release() {
    "$release/runtime/bin/python3" -I selftest.py && "$release/pincite" --version >/dev/null ||
        fail "Pincite $version does not start on this machine; the reason is above."
}

# point LINK TARGET
point() { ln -sfn "$2" "$root/.link" && mv -T "$root/.link" "$root/$1"; }

switch_over() {
    # The service's account runs these files too, whatever modes they had on the stick.
    chmod -R u+w,a+rX,go-w "$release"
    sync --file-system "$release"
    [ -L "$command" ] || ln -s "$root/current/pincite" "$command"
    if [ -e "$root/current" ]; then point previous "$(readlink "$root/current")"; fi
    point current "releases/${release##*/}"
}

install() {
    case $bundle in */lib/pincite/releases/*) fail "This copy only uninstalls. Run the new bundle's." ;; esac
    check_machine
    cd "$bundle"
    check_files
    check_glibc
    version=$(release_field version)
    choose_key
    # A verifier from the bundle itself is the last resort.
    verifier=$(command -v openssl || find "$root/current/runtime/bin/openssl" 2>/dev/null) || verifier=
    [ -z "$verifier" ] || check_signature "$verifier"
    if { [ -e "$command" ] || [ -L "$command" ]; } && ! command_is_ours; then
        fail "$command was not installed from a bundle. Remove it, or choose another --prefix."
    fi

    take_lock
    release=
    trap finish EXIT
    trap 'exit 130' HUP INT TERM
    tidy
    check_space
    unpack_runtime
    [ -n "$verifier" ] || check_signature "$release/runtime/bin/openssl"
    install_program
    install_models
    try_release
    switch_over

    say "Installed Pincite $version as $command. The manual is in $root/current/docs."
    case :$PATH: in *":$prefix/bin:"*) ;; *) say "$prefix/bin is not on your path yet." ;; esac
    if [ -e "$root/previous" ]; then say 'If the service is running, restart it to use this version.'; fi
    say 'Run pincite to open the workspace. It offers a fictional library to try.'
}

uninstall() {
    [ -d "$root/releases" ] || fail "Pincite is not installed in $prefix. Give the --prefix that it was installed with."
    take_lock
    if command_is_ours; then rm "$command"; fi
    rm -f "$root/current" "$root/previous" "$root/.link"
    tidy
    remove_if_empty
    say 'Removed Pincite. The data folder is untouched.'
    if [ -d "$root/models" ]; then say "Your own models are still in $root/models."; fi
}

bundle=$(dirname "$(readlink -f -- "$0")")
read_options "$@"
$action
