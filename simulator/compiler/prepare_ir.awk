# Edits a source's LLVM IR before any pass has run on it. It reads the file twice, first to learn and then to print.
#   - A copy of an aligned struct, such as a float4, becomes 16-byte accesses, as with nvcc. LLVM makes 8-byte ones.
#   - Functions of library headers lose their lines, so that once inlined they have the line of the user's call.
#   - With inline_all, every function is inlined that can be, unless it is declared __noinline__.
#   - Without relaxed_constexpr, a kernel may not call std::max and its like, as with nvcc.
#   - Barriers and fences say that they touch all memory. Otherwise LLVM 14 moves a shared variable's load above one.

# The first piece of this line that matches `pattern`, less its first `skip` characters.
function find(pattern, skip) {
  return match($0, pattern) ? substr($0, RSTART + skip, RLENGTH - skip) : ""
}

function function_name() { return find("@[^(]+", 1) }

function is_kernel() { return $0 ~ / ptx_kernel / || function_name() in annotated_kernels }

function is_library_header(path) {
  return path ~ /\/share\/shakedown\/simulator\/|\/include\/c\+\+\/|\/lib\/clang\/|^\/usr\/include\//
}

function learn(    path) {
  if ($0 ~ /^![0-9]+ = !DIFile\(/) {
    path = find("filename: \"[^\"]*", 11)
    if (path !~ /^\//) path = find("directory: \"[^\"]*", 12) "/" path
    if (is_library_header(path)) library_files[$1] = 1
  } else if ($0 ~ /^![0-9]+ = distinct !DISubprogram\(/) {
    file_of[$1] = find(" file: ![0-9]+", 7)
  } else if ($0 ~ /^![0-9]+ = !DILocation\(/) {
    line_of[$1] = find("line: [0-9]+", 6)
  } else if ($0 ~ /^![0-9]+ = !\{.*!"kernel", i32 1/) {
    annotated_kernels[find("@[^,]+", 1)] = 1
  } else if ($0 ~ /^attributes .* noinline /) {
    never_inlined[$2] = 1
  }
}

function start_function(    attributes) {
  in_library = !is_kernel() && file_of[find("!dbg ![0-9]+", 5)] in library_files
  in_user_kernel = is_kernel() && !(file_of[find("!dbg ![0-9]+", 5)] in library_files)
  attributes = find(" #[0-9]+", 1)
  if (inline_all && !is_kernel() && !(attributes in never_inlined)) sub(/ #[0-9]+/, " alwaysinline&")
}

# Prints the loads and stores for a call to memcpy, and says whether it could. Before LLVM 15, pointers have types.
function widen_copy(    operands, bytes, typed, line, offset, from, to) {
  if (!match($0, "\\(" aligned_pointer ".*, " aligned_pointer ".*, i64 [0-9]+, i1 false\\)")) return 0
  split(substr($0, RSTART + 1, RLENGTH - 2), operands, /(^|, )(ptr|i8\*) align [0-9]+ /)
  bytes = find(", i64 [0-9]+, i1 false", 6) + 0
  if (bytes % 16 || bytes > 256) return 0
  sub(/, i64 [0-9]+, i1 false$/, "", operands[3])
  typed = $0 ~ /\(i8\* /
  line = find(", !dbg ![0-9]+", 0)
  for (offset = 0; offset < bytes; offset += 16) {
    ++copies
    from = piece_address("from", operands[3], offset, typed)
    to = piece_address("to", operands[2], offset, typed)
    print "  %piece." copies " = load <4 x i32>, " from ", align 16" line
    print "  store <4 x i32> %piece." copies ", " to ", align 16" line
  }
  return 1
}

function piece_address(role, base, offset, typed,    name) {
  name = "%" role "." copies
  if (!typed) {
    print "  " name " = getelementptr inbounds i8, ptr " base ", i64 " offset
    return "ptr " name
  }
  print "  " name ".bytes = getelementptr inbounds i8, i8* " base ", i64 " offset
  print "  " name " = bitcast i8* " name ".bytes to <4 x i32>*"
  return "<4 x i32>* " name
}

function refuse_host_call() {
  print "shakedown-cc: error: " ENVIRON["SOURCE"] ": on line " line_of[find("!dbg ![0-9]+", 5)] ", a kernel calls " \
    "std::min, std::max, std::clamp or std::numeric_limits, which are host functions. As with nvcc, call CUDA's own " \
    "min and max, or allow it with --expt-relaxed-constexpr." > "/dev/stderr"
  exit 1
}

BEGIN {
  aligned_pointer = "(ptr|i8\\*) align (16|32|64|128|256) "
  host_function_call = "call .*@(_ZSt3(min|max)I|_ZSt5clampI|_ZNSt14numeric_limitsI)"
  memory_clobber = "  call void asm sideeffect \"\", \"~{memory}\"()"
}

NR == FNR { learn(); next }
/^define / { start_function() }
in_library { gsub(/,? !dbg ![0-9]+/, "") }
/^}/ { in_library = in_user_kernel = 0 }
in_user_kernel && !relaxed_constexpr && $0 ~ host_function_call { refuse_host_call() }
/^  call void @llvm\.memcpy\./ && widen_copy() { next }
!inline_all && / call .*@llvm\.nvvm\.(bar|membar)/ { print memory_clobber; print; print memory_clobber; next }
{ print }
