# shellcheck shell=bash
# Completion for pmusim. Commands and options come from its help, and names from its lists.

_pmusim_names() { "${COMP_WORDS[0]}" "$@" --json 2>/dev/null | grep -o '{"name":"[^"]*' | cut -d '"' -f 4 | sort; }

_pmusim_commands() { "${COMP_WORDS[0]}" "$@" --help | sed -n '/^Commands:/,/^$/s/^  \([^ ]*\).*/\1/p'; }

_pmusim_choices() {
  local word=$1 command=("${COMP_WORDS[1]}")
  [[ ${command[0]} == lab ]] && ((COMP_CWORD > 2)) && command+=("${COMP_WORDS[2]}")
  case $COMP_CWORD:${command[*]}:${COMP_WORDS[COMP_CWORD - 1]} in
    1:* | 2:help:*) _pmusim_commands ;;
    2:lab:*) _pmusim_commands lab ;;
    2:list:*) echo workloads machines parameters events causes samplers ;;
    *:perf:* | *:'lab perf':* | *:cc:* | *:c++:* | *:nvcc:* | *:mpicc:* | *:mpicxx:*) ;;
    *:-m | *:--machine) _pmusim_names list machines ;;
    *:-e | *:--event) _pmusim_names list events ;;
    *:--set | *:--vary) _pmusim_names list parameters ;;
    *:--sampler) _pmusim_names list samplers ;;
    *:--cause) _pmusim_names list causes ;;
    *:--scope) echo function program ;;
    *:why:--metric) echo seconds kernel ;;
    *:--to) echo folded pprof trace html ;;
    *:-o | *:--output) ;;
    *)
      if [[ $word == -* ]]; then
        "${COMP_WORDS[0]}" "${command[@]}" --help 2>/dev/null | sed -n 's/^ \{2,6\}\(-., \)\?\(--[a-z-]*\).*/\2/p'
      elif [[ ${command[*]} == 'lab start' ]]; then
        _pmusim_names lab list
      elif [[ ${command[*]} =~ ^(run|stat|sweep)$ ]]; then
        _pmusim_names list workloads
      fi
      ;;
  esac
}

_pmusim() {
  local word=${COMP_WORDS[COMP_CWORD]}
  mapfile -t COMPREPLY < <(compgen -W "$(_pmusim_choices "$word")" -- "$word")
  # A workload may be a file too.
  if [[ ${COMP_WORDS[1]} =~ ^(run|stat|sweep)$ && $COMP_CWORD == 2 ]]; then
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
  fi
}

complete -o default -o filenames -F _pmusim pmusim
