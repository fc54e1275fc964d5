#!/bin/sh
# The proof itself. prove.sh runs it inside the Debian root.
set -eu
cd
stick=/media/stick
program=$HOME/.local/lib/pincite
data=$HOME/.local/share/pincite

step() { printf '\n== %s\n' "$*"; }

fail() {
    echo "NOT PROVED: $*" >&2
    exit 1
}

# expect STATUSES PATTERN COMMAND...
expect() {
    statuses=$1 pattern=$2 status=0
    shift 2
    "$@" >output 2>&1 || status=$?
    cut -c 1-600 output
    case " $statuses " in *" $status "*) ;; *) fail "$* exited with $status" ;; esac
    grep -Eq "$pattern" output || fail "$* did not print $pattern"
}

ask_figure() {
    expect 0 '"value": ?187[,.]' pincite ask --json "What was Harbourlight's capital expenditure in 2025?"
    grep -q annual-report-2025.pdf output || fail 'the answer cites no document'
}

data_checksums() { find "$data" -type f -exec sha256sum {} + | sort; }

step "Debian $(cat /etc/debian_version) as $(id -un), with no network, Python, compiler or OpenSSL"
[ "$(id -u)" != 0 ] || fail 'this is root'
[ "$(wc -l </proc/net/route)" -le 1 ] || fail 'there is a network route'
for tool in python python3 cc gcc c++ openssl; do
    ! command -v $tool || fail "$tool is installed"
done

step 'A damaged bundle is refused'
mkdir bundle
tar -xf $stick/bundle.tar.gz -C bundle --strip-components 1
printf x >>bundle/runtime.tar.gz
expect 1 'damaged' sh bundle/install.sh
truncate -s -1 bundle/runtime.tar.gz
[ ! -e "$program" ] || fail 'the refused bundle left files'

step 'Install'
expect 0 'Installed Pincite' sh bundle/install.sh --key $stick/signing-key.pem
du -sm "$program"
mv bundle unplugged

step 'The packages have what they require, and llama.cpp takes only glibc from the system'
runtime=$(readlink -f "$program/current/runtime")
expect 0 'No broken requirements' "$runtime/bin/python3" -I -m pip check
ldd "$runtime"/lib/python3.*/site-packages/llama_cpp/lib/lib*.so >libraries
! grep '=>' libraries | grep -Ev "=> $runtime/|lib(c|m|dl|rt|pthread)\.so" || fail 'llama.cpp needs these'

step "The workspace's first run offers the demo library, and answers"
expect 0 'A cited answer' env PINCITE_HOME="$HOME/first run" LANG=C.UTF-8 \
    "$runtime/bin/python3" $stick/front_ends.py terminal pincite

step 'Add, with OCR'
expect 0 '"failed": ?\[\]' pincite add --json $stick/library
expect 0 'scan.png' pincite grep 'keeper inspected the breakwater'

step 'Ask for a figure, without the chat model'
printf '[models]\nchat = "not-installed"\n' >"$data/settings.toml"
ask_figure

step 'Ask two things at once, which the chat model takes apart'
chat=$(basename "$(dirname "$(find -L "$program/models" -name model.gguf | head -n 1)")")
printf '[models]\nchat = "%s"\n' "$chat" >"$data/settings.toml"
expect '0 3' '"prompt_tokens": ?[1-9]' \
    pincite ask --json --max-seconds 900 'How many days of leave do I get, and by when must I file an expense claim?'
# A test model may decline.
default=$("$runtime/bin/python3" -c 'from pincite.domain.settings import Models; print(Models().chat)')
if [ "$chat" = "$default" ]; then
    grep -Eq '"answer": ?"[^"]*27 days' output || fail 'the answer is not 27 days'
    [ ! -e "$data/prefixes" ] || fail "the bundle's prefixes were not used"
fi

step 'doctor and mcp'
expect 0 'ok +trace' pincite doctor
grep -q 'AVX[A-Z0-9_]* kernel' output || fail 'doctor names no kernel'
expect 0 'scan.png' "$runtime/bin/python3" $stick/front_ends.py mcp pincite

step 'serve'
pincite serve 2>served &
service=$!
until [ -S "$data.sock" ]; do
    kill -0 $service || fail "$(cat served)"
    sleep 1
done
# With the socket named, no command opens the folder itself.
(export PINCITE_SOCKET="$data.sock" && ask_figure)
kill $service
wait $service || fail 'the service did not stop cleanly'

step 'An upgrade that cannot write its files leaves the old version working'
first=$(readlink "$program/current")
expect 1 'installed version is unchanged' \
    sh -c 'trap "" XFSZ; ulimit -f 2000; sh unplugged/install.sh 2>errors || { tail -n 2 errors; exit 1; }'
[ "$(readlink "$program/current")" = "$first" ] || fail 'the failed upgrade was switched to'
ask_figure

step 'An upgrade keeps the data'
data_checksums >before
expect 0 'key of the installed version' sh unplugged/install.sh
[ "$(readlink "$program/current")" != "$first" ] || fail 'the old release is still in use'
data_checksums | cmp - before || fail 'the upgrade changed the data'
ask_figure

step 'The trace verifies'
expect 0 . pincite trace verify

step 'Uninstalling leaves the data'
data_checksums >before
expect 0 'Removed' sh "$program/current/install.sh" --uninstall
if [ -e "$program" ] || [ -L .local/bin/pincite ]; then fail 'the program is still there'; fi
data_checksums | cmp - before || fail 'uninstalling changed the data'

if [ -f $stick/earlier.tar.gz ]; then
    step 'An upgrade from the earlier release keeps its library, hold and trace'
    mv "$data" data-of-this-release
    mkdir earlier
    tar -xf $stick/earlier.tar.gz -C earlier --strip-components 1
    expect 0 'Installed Pincite' sh earlier/install.sh
    expect 0 '0 failed' pincite add $stick/library/finance
    expect 0 . pincite hold place annual-report-2025.pdf --reason Audit
    expect 0 'key of the installed version' sh unplugged/install.sh
    ask_figure
    expect 0 'Audit' pincite hold list
    expect 0 'records verify' pincite trace verify
    expect 0 '187 million' pincite demo
fi

step 'Proved'
