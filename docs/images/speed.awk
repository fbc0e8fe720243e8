# Draws the peer's table in performance.md as bars.
BEGIN { FS = " *\\| *"; left = 120; pixels_per_ms = 22; row_height = 38 }
/^## / { is_charted = /peer/ }
is_charted && /^\| `/ { gsub(/`/, ""); rows++; name[rows] = $2; ours[rows] = $4; peers[rows] = $5 }

function bar(y, ms, colour, label) {
    printf "<rect x='%d' y='%d' width='%.1f' height='14' fill='%s'/>", left, y, ms * pixels_per_ms, colour
    printf "<text x='%.1f' y='%d'>%s%s</text>\n", left + ms * pixels_per_ms + 5, y + 11, ms, label
}

END {
    printf "<svg xmlns='http://www.w3.org/2000/svg' width='720' height='%d' ", rows * row_height + 45
    print "font-family='sans-serif' font-size='12'><rect width='100%' height='100%' fill='white'/>"
    printf "<text x='%d' y='20' font-weight='bold'>ms a frame, for 90 million triangles on an H200</text>\n", left
    for (i = 1; i <= rows; i++) {
        y = i * row_height
        printf "<text x='%d' y='%d' text-anchor='end'>%s</text>\n", left - 8, y + 18, name[i]
        bar(y, ours[i], "#1668b8", i == 1 ? " libclustess" : "")
        bar(y + 15, peers[i], "#b4b4b4", i == 1 ? " optix-subd" : "")
    }
    print "</svg>"
}
