# Turns the --help of one command after another into roff.
function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    return "\\&" text
}

/^Usage: / { print ".SS " roff(substr($0, length("Usage: ") + 1)); next }
/^Options:$/ || /^  --help / { next }
/^$/ { starts_paragraph = 1; next }
/^  --[a-z]/ {
    value = $0 ~ /^  --[^ ]+ [^ ]/ ? $2 : ""
    help = substr($0, length("  " $1 " " value) + 1)
    sub(/^ +/, "", help)
    print ".TP\n\\fB" roff($1) "\\fR" (value == "" ? "" : " \\fI" roff(value) "\\fR") "\n" roff(help)
    next
}
{
    if (starts_paragraph)
        print ".PP"
    starts_paragraph = 0
    print ($0 ~ /^ / || was_indented ? ".br\n" : "") roff($0)
    was_indented = $0 ~ /^ /
}
