#compdef perfdb
# Commands and options are read from --help, so they match the installed program.
setopt local_options extended_glob
local program=${~words[1]} line flag value help action
local -a choices specs match mbegin mend

if (( CURRENT == 2 )) || [[ $words[2] == help ]]; then
    for line in ${(f)"$($program --help)"}; do
        [[ $line == (#b)'  '([a-z]##)' '##([^ ]*) ]] && choices+=("$match[1]:$match[2]")
    done
    _describe command choices
    return
fi

_perfdb_cores() { compadd "$@" -- ${${${(f)"$($program cores --format csv 2>/dev/null)"}[2,-1]}%%,*} }
_perfdb_sources() { compadd "$@" -- ${${${(f)"$($program fetch --list)"}[2,-1]}%% *} }

for line in ${(f)"$(COLUMNS=0 $program $words[2] --help 2>/dev/null)"}; do
    [[ $line == (#b)'  '(--[^ ]##)' '([^ ]#)' '##([^ ]*) ]] || continue
    flag=$match[1] value=$match[2] help=$match[3]
    case $flag:$value in
    --core:*) action=_perfdb_cores ;;
    --isa:*) action='(aarch64 riscv64 x86_64)' ;;
    --format:*)
        choices=(${(uM)${=help//[^a-z]/ }:#(table|json|csv|html)})
        action="($choices)" ;;
    *:DIR) action='_files -/' ;;
    *:(FILE|PATH)) action=_files ;;
    *) action=' ' ;;
    esac
    specs+=("*$flag${value:+=}[${help//(#m)[\[\]\\]/\\$MATCH}]${value:+:$value:$action}")
done
[[ $words[2] == fetch ]] && action=_perfdb_sources || action=_files
shift words
(( CURRENT-- ))
_arguments $specs "*:argument:$action"
