# The scripts' messages, in the language that the toolkit would choose. They read the catalogue's
# source, because they run before gettext is installed.

catalogue=$(realpath -m "$(dirname "${BASH_SOURCE[0]}")/../po/zh_CN.po")

speaks_chinese() {
  local locale=${LC_ALL:-${LC_MESSAGES:-${LANG:-}}}
  [[ $locale == C || $locale == POSIX ]] || locale=${LANGUAGE:-$locale}
  [[ ${LOCKSTEP_LANG:-$locale} =~ ^zh([_-](CN|SG|Hans))?($|[.@:]) ]]
}

# usage: translate MESSAGE [ARGUMENT...], with places such as {0}.
translate() {
  local text=$1 chinese place=0
  shift
  if speaks_chinese; then
    chinese=$(grep -m1 -A1 -Fx "msgid \"$text\"" "$catalogue" | sed -n 's/^msgstr "\(.*\)"$/\1/p')
    if [[ ${LC_ALL:-${LC_CTYPE:-${LANG:-}}} == *.[Gg][Bb]* ]]; then
      chinese=$(iconv -f UTF-8 -t GBK <<<"$chinese")
    fi
    text=${chinese:-$text}
  fi
  for argument; do text=${text//"{$((place++))}"/"$argument"}; done
  echo "$text"
}

say() { echo "lockstep: $(translate "$@")" >&2; }

# Succeeds for root, in CI, or if the user says yes.
confirm() {
  [[ $EUID == 0 || -n ${CI:-} ]] && return
  local answer
  # Standard input belongs to the user's program, so ask on the terminal.
  read -rp "lockstep: $(translate "$@") [y/N] " answer </dev/tty && [[ $answer == [yY]* ]]
}
