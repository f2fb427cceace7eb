# Sums gcov's listings by folder, and writes the lines that never ran to `listing`. A line of a
# header counts once, and as run if it ran in any file. Fails below 90% in all.
BEGIN { FS = ":" }
$2 + 0 == 0 { if ($3 == "Source") { file = $4; sub(/^\.\//, "", file) }; next }
$1 ~ /-/ || file ~ /^\// { next }
{
    place = file ":" ($2 + 0)
    if (!(place in ran)) { order[count++] = place; text[place] = substr($0, length($1 $2) + 3) }
    ran[place] += $1 !~ /[#=]/
}
END {
    for (i = 0; i < count; i++) {
        folder = substr(order[i], 1, index(order[i], "/") - 1)
        if (!lines[folder]++) folders[folder_count++] = folder
        if (ran[order[i]]) { reached[folder]++; all++ } else print order[i] ":" text[order[i]] >listing
    }
    for (i = 0; i < folder_count; i++)
        report(folders[i], reached[folders[i]], lines[folders[i]])
    report("all", all, count)
    print "the lines that did not run are in " listing
    exit all < 0.9 * count
}
function report(name, part, whole) { printf "%-6s %5.1f%% of %5d lines\n", name, 100 * part / whole, whole }
