# shellcheck shell=bash
# Completion for warpglass. It reads the commands, options and examples from the program's own help.

_warpglass() {
  local program=$1 word=$2 previous=$3 command=() help words
  help=$("$program" --help 2>/dev/null) || return
  local examples commands
  examples=$(sed -n 's/^Examples://p' <<<"$help")
  commands=$(sed -n '/^Subcommands:/,/^$/s/^  \([a-z][a-z]*\) .*/\1/p' <<<"$help")
  if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
    command=("${COMP_WORDS[1]}")
    help=$("$program" "${command[@]}" --help)
  fi

  if [[ $previous == --backend ]]; then
    words="auto cpu cuda"
  elif [[ $word == -* ]]; then
    words=$(grep -o -- '^  -[^ ]*' <<<"$help" | grep -o -- '--[a-z-]*')
  elif [[ $previous == --* ]] && grep -q -- "^  $previous [A-Z]" <<<"$help"; then
    words="" # the option's value: the shell offers files
  elif [[ ${command[*]} == describe ]]; then
    words=$(sed -n 's/^Simulations://p' <<<"$help")
  else
    words="$examples $(sed -n 's/^\(Cases\|Kernel examples\)://p' <<<"$help")"
    ((COMP_CWORD > 1)) || words+=" $commands"
    mapfile -t COMPREPLY < <(compgen -f -- "$word")
  fi
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -o filenames -F _warpglass warpglass
