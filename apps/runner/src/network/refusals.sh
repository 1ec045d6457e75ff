# Bash reads this before each command. Most programs do not say why a proxy refused them, so the shell does as it ends.
# Only the outermost shell does, since the output of an inner one may be read by a program.
unset BASH_ENV

_remit_refusals() {
  _remit_lines=()
  if [ -f /tmp/.remit/refusals ]; then mapfile -t -s "$1" _remit_lines < /tmp/.remit/refusals; fi
}

_remit_report() {
  local line told=$'\n'
  _remit_refusals "$1"
  for line in "${_remit_lines[@]}"; do
    [[ $told == *$'\n'"$line"$'\n'* ]] || printf '%s\n' "$line" >&2
    told+=$line$'\n'
  done
}

_remit_refusals 0
trap "_remit_report ${#_remit_lines[@]}" EXIT
