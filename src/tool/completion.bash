# shellcheck shell=bash
_liftblas() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command="" words="" word operands=0
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $word == -* ]]; then continue; elif [[ -z $command ]]; then command=$word; else operands=1; fi
  done
  case $command:$previous in
    :*) words="doctor run explain bench stress tune enable disable --version" ;;
    bench:--routine) words=$("${COMP_WORDS[0]}" routines | sed 'p; s/.//' | sort -u) ;;
    bench:--type) words="s d c z" ;;
    *:--card) words="GTX1080 RTX3060 RTX4090 RTX5090 T4 L40S V100 A100 H100 H200" ;;
    *:--device) words="0 all" ;;
    *:--size | *:--runs | *:--seconds | *:--memory | *:--beta | *:--options) return ;;
    bench:*) words="--routine --type --size --runs --device" ;;
    stress:*) words="--seconds --memory --size --device" ;;
    tune:*) words="--device" ;;
    explain:*) if ((operands)); then words="--options --beta --card"; else words=$("${COMP_WORDS[0]}" routines); fi ;;
    run:* | doctor:*)
      if ((operands)); then return; fi
      words=$(compgen -c -- "$current")
      if [[ $command == run ]]; then words+=" --summary --card --require-gpu --huge-pages --no-huge-pages"; fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words --json --help" -- "$current")
}
complete -o default -F _liftblas liftblas
