# Samples at awkward sizes. Their default sizes are no multiple of a block either.

function(try_sizes sample option)
  foreach(size IN LISTS ARGN)
    shakedown_add_gpu_test(Size.${sample}.${option}.${size} size ${sample} --${option} ${size})
  endforeach()
endfunction()

try_sizes(vectorAdd elements 1 257)
try_sizes(streamingCopyComputeOverlap elements 1 524289)
try_sizes(streamingCopyComputeOverlap chunks 1 7 4096)
try_sizes(pinnedCopyOverlap elements 1 5 262144 3145729)
try_sizes(pinnedCopyOverlap slot-elements 1009)
try_sizes(graphMemcpyNodes copies 1 17)
try_sizes(dlpackExchange rows 1)
try_sizes(managedAllocation elements 1)
foreach(sample managedPrefetch streamOrderedAllocation hostMemoryPool managedMemoryPool ipcMemoryPool graphMemoryNodes
    graphCaptureUpdate peerAccess zeroCopyMapped)
  try_sizes(${sample} elements 1)
endforeach()
try_sizes(managedPrefetch elements 16777217)  # one more than a piece
try_sizes(hostMemoryPool elements 8388608)  # exactly two of a pool's blocks

foreach(sample errorsAndRaces launchConfigTuning reduction prefixSum histogram cooperativeGridSync asyncSharedCopy
    threadBlockCluster graphConditionalNodes greenContext jitLtoLinking)
  try_sizes(${sample} elements 1)
endforeach()
try_sizes(transferBandwidth bytes 1 65537)
try_sizes(systemWideAtomics draws 1)
try_sizes(cooperativeGridSync steps 1)

function(try_arguments sample name)
  shakedown_add_gpu_test(Size.${sample}.${name} size ${sample} ${ARGN})
endfunction()

try_arguments(transpose one --rows 1 --columns 1)
try_arguments(tmaTensorMap one --width 1 --height 1)
try_arguments(tiledMatmul one --rows 1 --columns 1 --depth 1)
try_arguments(tensorCoreMatmul one --rows 1 --columns 1 --depth 1)

# Peers run only under --bench.
foreach(sample reduction prefixSum histogram)
  try_arguments(${sample} with_its_peer --bench --elements 65537)
endforeach()
foreach(sample tiledMatmul tensorCoreMatmul)
  try_arguments(${sample} with_its_peer --bench --rows 129 --columns 257 --depth 65)
endforeach()

# Past 2^31 elements, where a 32-bit index overflows: ctest -C Full -L large
function(try_large sample gibibytes)
  shakedown_add_gpu_test(Large.${sample} large bash ${CMAKE_CURRENT_SOURCE_DIR}/with_memory.sh ${gibibytes}
    $<TARGET_FILE:${sample}> ${ARGN} CONFIGURATIONS Full)
  set_tests_properties(Large.${sample} PROPERTIES TIMEOUT 1200)  # the host's reference takes minutes
endfunction()

set(large 2147483659)
try_large(reduction 9 --elements ${large})
try_large(histogram 3 --elements ${large})
try_large(transferBandwidth 7 --bytes ${large})
foreach(sample errorsAndRaces launchConfigTuning prefixSum asyncSharedCopy threadBlockCluster greenContext
    jitLtoLinking)
  try_large(${sample} 25 --elements ${large})
endforeach()
try_large(graphConditionalNodes 36 --elements ${large})
try_large(systemWideAtomics 25 --draws 1073741827)  # for each side
try_large(cooperativeGridSync 25 --elements ${large} --steps 1)
try_large(transpose 25 --rows 46349 --columns 46351)
try_large(tmaTensorMap 25 --width 46349 --height 46351)
foreach(sample tiledMatmul tensorCoreMatmul)
  try_large(${sample} 9 --rows 46349 --columns 46351 --depth 3)
endforeach()
