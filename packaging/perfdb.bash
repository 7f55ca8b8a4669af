# shellcheck shell=bash
# bash completion for perfdb. Commands and options are read from --help, so they match the installed program.
_perfdb() {
    local program=${1/#\~/$HOME} word=$2 flag=$3 command=${COMP_WORDS[1]} choices='' help line
    # bash parts --core=NAME into three words.
    if [[ $flag == = ]]; then flag=${COMP_WORDS[COMP_CWORD - 2]}; fi
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        choices=$("$program" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p')
    else
        help=$(COLUMNS=0 "$program" "$command" --help 2>/dev/null)
        line=$(grep -F -e "  $flag " <<<"$help" | grep '^  --[^ ]* [^ ]')
        if [[ $flag == --core ]]; then
            choices=$("$program" cores --format csv 2>/dev/null | sed '1d; s/,.*//' | grep -x '[A-Za-z0-9._-]*')
        elif [[ $flag == --isa ]]; then
            choices='aarch64 riscv64 x86_64'
        elif [[ $flag == --format ]]; then
            choices=$(grep -owE 'table|json|csv|html' <<<"$line" | sort -u)
        elif [[ $flag == --* && $line ]]; then
            return
        elif [[ $word == -* ]]; then
            choices=$(sed -n 's/^  \(--[^ ]*\).*/\1/p' <<<"$help")
        elif [[ $command == fetch ]]; then
            choices=$("$program" fetch --list | sed -n '2,$s/^\([^ ][^ ]*\) .*/\1/p')
        fi
    fi
    COMPREPLY=()
    while read -r line; do COMPREPLY+=("$line"); done < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _perfdb perfdb
