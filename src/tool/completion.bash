# shellcheck shell=bash
_liftblas() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command="" words="" word operands=0
  local routines
  local lapack=(getrf getrs gesv getri potrf potrs posv potri trtrs trtri gecon pocon trcon geqrf gels geqrt geev
    gesvd gesdd gelsd)
  local real=(orgqr ormqr syev{,d,r,x} sygv{,d,x}) complex=(ungqr unmqr heev{,d,r,x} hegv{,d,x})
  routines=$(echo {s,d,c,z}{gemm,gemmtr,symm,syrk,syr2k,trmm,trsm} {c,z}{hemm,herk,her2k})
  for word in s d; do routines+=" ${lapack[*]/#/$word} ${real[*]/#/$word}"; done
  for word in c z; do routines+=" ${lapack[*]/#/$word} ${complex[*]/#/$word}"; done
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $word == -* ]]; then continue; elif [[ -z $command ]]; then command=$word; else operands=1; fi
  done
  case $command:$previous in
    :*) words="doctor run explain bench stress tune enable disable --version" ;;
    bench:--routine) words="gemm gemmtr symm hemm syrk herk syr2k her2k trmm trsm ${lapack[*]} ${real[*]} ${complex[*]} $routines" ;;
    bench:--type) words="s d c z" ;;
    *:--card) words="GTX1080 RTX3060 RTX4090 RTX5090 T4 L40S V100 A100 H100 H200" ;;
    *:--device) words="0 all" ;;
    *:--size | *:--runs | *:--seconds | *:--memory | *:--beta | *:--options) return ;;
    bench:*) words="--routine --type --size --runs --device" ;;
    stress:*) words="--seconds --memory --size --device" ;;
    tune:*) words="--device" ;;
    explain:*) if ((operands)); then words="--options --beta --card"; else words=$routines; fi ;;
    run:* | doctor:*)
      if ((operands)); then return; fi
      words=$(compgen -c -- "$current")
      if [[ $command == run ]]; then words+=" --summary --card --require-gpu --huge-pages --no-huge-pages"; fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words --json --help" -- "$current")
}
complete -o default -F _liftblas liftblas
