# Reads the ceilings, and then nvcc's report. See check_registers.
BEGIN {
    # A multiprocessor of sm_86, sm_89 or sm_120, from the CUDA programming guide.
    REGISTERS = 65536; SCHEDULERS = 4; REGISTER_UNIT = 256; MOST_WARPS = 48
    SHARED_BYTES = 102400; RESERVED_BYTES = 1024; SHARED_UNIT = 128
    LEAST_WARPS = 16
    # A sample that these two miss in their caches costs many others, so they trade warps for room.
    least_warps["fill_unplanned"] = 12; least_warps["fill_general"] = 8
    for (i = 1; i <= split(cards, numbers); i++)
        if (numbers[i] ~ /^(86|89|120)$/)
            headings = headings " " (tracers[++tracer_count] = "sm_" numbers[i])
}

function complain(text) { print "error: " text; failed = 1 }
function round_up(value, unit) { return int((value + unit - 1) / unit) * unit }
function least(a, b) { return a < b ? a : b }

function resident_warps(registers, shared_bytes,    warps, blocks) {
    warps = SCHEDULERS * int(REGISTERS / SCHEDULERS / round_up(32 * registers, REGISTER_UNIT))
    blocks = int(SHARED_BYTES / round_up(shared_bytes + RESERVED_BYTES, SHARED_UNIT))
    return block_warps * least(int(least(warps, MOST_WARPS) / block_warps), blocks)
}

NR == FNR {
    if (NF && $1 != "#") {
        ceiling[$1] = $2
        names[++count] = $1
    }
    next
}
/Compiling entry function/ {
    card = $NF
    gsub(/'/, "", card)
    kernel = $0
    gsub(/.*function .(void )?|clustess::|\(anonymous namespace\)::/, "", kernel)
    sub(/\(.*/, "", kernel)
    sub(/u>/, ">", kernel)
    if (!(kernel in ceiling))
        complain(kernel " has no ceiling")
}
/stack frame/ && $1 + $5 + $9 > 0 { complain(kernel " uses local memory on " card ":" $0) }
/Used [0-9]+ registers/ {
    used[kernel, card] = $5
    shared[kernel, card] = match($0, /[0-9]+ bytes smem/) ? substr($0, RSTART) + 0 : 0
}

END {
    printf "%-28s %18s   resident warps on%s\n", "", "registers on sm_90", headings
    for (i = 1; i <= count; i++) {
        kernel = names[i]
        line = sprintf("%-28s %18d", kernel, used[kernel, "sm_90"])
        if (!used[kernel, "sm_90"])
            complain(kernel " was not compiled")
        else if (used[kernel, "sm_90"] > ceiling[kernel])
            complain(kernel " is over its ceiling of " ceiling[kernel])
        for (j = 1; j in tracers && kernel ~ /^fill_/ && used[kernel, tracers[j]]; j++) {
            warps = resident_warps(used[kernel, tracers[j]], shared[kernel, tracers[j]])
            line = line sprintf(" %4d", warps)
            if (warps < (kernel in least_warps ? least_warps[kernel] : LEAST_WARPS))
                complain(kernel " keeps only " warps " warps resident on " tracers[j])
        }
        if (kernel ~ /^fill_/ && j in tracers)
            complain(kernel " was not compiled for " tracers[j])
        print line
    }
    exit failed
}
