# What litrun puts before the RUN lines of a test, to learn why one fails. See probe.go.

litrun_note() { printf '%s\0' "$#" "$@" >>"$litrun_folder/notes"; }

# Arguments: the line's status, and those of its last pipeline.
litrun_failed() {
  local IFS=$' \n' name refused= variables=()
  [[ ! -e $litrun_folder/refused ]] || refused=yes
  for name in $(compgen -e) $litrun_variables; do
    [[ -z ${!name+set} ]] || variables+=("$name=${!name}")
  done
  litrun_note failed "$litrun_line" "$1" "$2" "$refused" "$litrun_dir" ${variables[@]+"${variables[@]}"}
  : "${litrun_status=$1}" "${litrun_first=$litrun_line}"
}

# Arguments: a FileCheck command. It runs as it would have, and gives the verdict; a copy of its input is kept.
litrun_check() {
  local input= status=0
  if [[ "$* ${FILECHECK_OPTS-}" == *-input-file* || $* == *-help* || $* == *-version* || $* == *" @"* ]]; then
    command "$@" || status=$?
  else
    input=$litrun_folder/input.$litrun_line.${BASHPID-$RANDOM}
    "$litrun_tee" -- "$input" 2>/dev/null | command "$@" || status=${PIPESTATUS[1]}
  fi
  shift
  [[ $status != 1 ]] || litrun_note mismatch "$litrun_line" "$input" "$PWD" "${FILECHECK_OPTS-}" "$@"
  return "$status"
}
