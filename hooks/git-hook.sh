#!/bin/sh
# Written by vault-tool; `vault-tool hooks install` writes it again.
# It runs the vault's own step, then the hook that git would have run without it.
name=${0##*/}
case $name in
pre-push | pre-receive | post-rewrite | reference-transaction) input=$(cat) ;;
*) input= ;;
esac
feed() { [ -z "$input" ] || printf '%s\n' "$input"; }

feed | @COMMAND@ "$@"
status=$?
if [ $status -ge 126 ]; then
    echo "vault-tool is no longer where this hook expects it. Run: vault-tool hooks install" >&2
fi
[ $status -eq 0 ] || exit $status

# The user's folder is the last value of core.hooksPath that is not ours.
theirs=$0.before-vault-tool
set -f
IFS='
'
for folder in $(git config --path --get-all core.hooksPath); do
    if [ "$folder" != .git/hooks ] && ! [ "$folder/$name" -ef "$0" ]; then
        theirs=$folder/$name
    fi
done
[ -x "$theirs" ] || exit 0
feed | "$theirs" "$@"
