# Refuses what nvcc's assembler would refuse, and clang lets through: too much static shared or constant memory, and
# without separate compilation, a device function or variable that the file does not define.

function refuse(message) {
  print "shakedown-cc: error: " ENVIRON["SOURCE"] ": " message > "/dev/stderr"
  refused = 1
}

function readable(name,    command, text) {
  command = "c++filt '" name "' 2>/dev/null"
  if ((command | getline text) <= 0) text = name
  close(command)
  return text
}

# Reads a declaration such as ".shared .align 4 .b8 tile[1024];" into `variable`, and gives its size.
function declared_bytes(    type, count) {
  if (!match($0, /\.[bfsu][0-9]+ [^ ;[]+/)) return 0
  type = substr($0, RSTART + 2, RLENGTH - 2)
  variable = substr(type, index(type, " ") + 1)
  count = substr($0, RSTART + RLENGTH, 1) == "[" ? substr($0, RSTART + RLENGTH + 1) + 0 : 1
  return (type + 0) / 8 * count
}

# The shared memory of `name` and of all that it names, less what this kernel has counted already.
function shared_bytes_of(name, kernel,    total, count, names, i) {
  if (counted_for[name] == kernel) return 0
  counted_for[name] = kernel
  total = shared_bytes[name]
  count = split(named_by[name], names, " ")
  for (i = 1; i <= count; ++i) total += shared_bytes_of(names[i], kernel)
  return total
}

function note_names(    count, words, i) {
  count = split($0, words, /[^A-Za-z0-9_$]+/)
  for (i = 1; i <= count; ++i) {
    if (!(words[i] in shared_bytes || words[i] in functions || words[i] in undefined)) continue
    if ((current, words[i]) in noted) continue
    noted[current, words[i]] = 1
    named_by[current] = named_by[current] " " words[i]
  }
}

{ sub(/[ \t]*\/\/.*/, "") }

/^(\.[a-z]+ +)?\.(func|entry) / {
  current = $0
  sub(/ *\(\)? *$/, "", current)
  sub(/.* /, "", current)
  if (/^\.extern/) {
    if (current !~ /^(__nv_.*|vprintf|malloc|free|__assertfail)$/) undefined[current] = 1
  } else if (/\.entry /) {
    kernels[current] = 1
  } else {
    functions[current] = 1
  }
  next
}

/^\.extern \.(global|const) / { declared_bytes(); undefined[variable] = 1; next }
/^(\.[a-z]+ +)?\.const / { bytes = declared_bytes(); if (/^\.(visible|weak)/) constant_bytes += bytes; next }
/^[ \t]*(\.[a-z]+ +)?\.shared / { bytes = declared_bytes(); shared_bytes[variable] = bytes; next }
/^[ \t]/ && /[A-Za-z]/ && !/^[ \t]*\.loc/ { note_names() }

END {
  for (kernel in kernels) {
    bytes = shared_bytes_of(kernel, kernel)
    if (bytes > 49152) {
      refuse(readable(kernel) " uses " bytes " bytes of static shared memory, and the limit is 49152")
    }
  }
  if (constant_bytes > 65536) refuse("its __constant__ variables take " constant_bytes " bytes, and the limit is 65536")
  # Only what a kernel reaches was counted, and only that must be defined.
  for (name in undefined) {
    if (name in counted_for && !relocatable) {
      refuse("device code uses " readable(name) ", which this file does not define. If another does, use -rdc=true.")
    }
  }
  exit refused
}
