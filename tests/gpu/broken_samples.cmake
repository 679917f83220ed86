# Every sample is also built with one line broken on purpose, and must then fail.

# Builds SAMPLE_FAULT, alone in the folder broken/SAMPLE_FAULT, with FROM replaced by TO in FILE.
function(build_broken sample fault file from to)
  get_target_property(folder ${sample} SOURCE_DIR)
  get_target_property(sources ${sample} SOURCES)
  get_target_property(libraries ${sample} LINK_LIBRARIES)
  file(READ ${folder}/${file} text)
  string(REPLACE "${from}" "${to}" broken "${text}")
  if(broken STREQUAL text)
    message(WARNING "${file} no longer holds '${from}', so the test Broken.${sample}.${fault} will fail")
    add_test(NAME Broken.${sample}.${fault} COMMAND ${CMAKE_COMMAND} -E false)
    return()
  endif()
  if(NOT SHAKEDOWN_BUILD_BROKEN_SAMPLES)
    return()  # these would double the time that the samples take to build, only to be skipped
  endif()

  set(name ${sample}_${fault})
  set(broken_file ${CMAKE_CURRENT_BINARY_DIR}/broken/${name}/${file})
  file(WRITE ${broken_file}.new "${broken}")
  file(COPY_FILE ${broken_file}.new ${broken_file} ONLY_IF_DIFFERENT)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${file})
  list(REMOVE_ITEM sources ${file})
  list(TRANSFORM sources PREPEND ${folder}/)

  shakedown_add_sample_program(${name} tests ${broken_file} ${sources})
  target_include_directories(${name} PRIVATE ${folder})
  target_link_libraries(${name} PRIVATE ${libraries})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY broken/${name})
endfunction()

# The same, and expects PATTERN in the verdict.
function(break_sample sample fault file from to pattern)
  build_broken(${sample} ${fault} ${file} "${from}" "${to}")
  if(TARGET ${sample}_${fault})
    expect_failure(Broken.${sample}.${fault} "${pattern}" ${sample}_${fault})
  endif()
endfunction()

break_sample(vectorAdd last_element vectorAdd.cu "if (i < count)" "if (i + 1 < count)" "1 of 100003 values are wrong")
break_sample(streamingCopyComputeOverlap no_wait streamingCopyComputeOverlap.cu
  "CUDA_CHECK(cudaStreamWaitEvent(job.work, job.uploaded));" "" "pipelined: .* wrong")
break_sample(streamingCopyComputeOverlap wrong_chunk streamingCopyComputeOverlap.cu
  "host_in + first, bytes" "host_in, bytes" "pipelined: .* wrong")
break_sample(pinnedCopyOverlap short_download pinnedCopyOverlap.cu
  "slot.device, bytes, cudaMemcpyDeviceToHost" "slot.device, bytes - 4, cudaMemcpyDeviceToHost" "values are wrong")
break_sample(pinnedCopyOverlap wrong_share pinnedCopyOverlap.cu "process(&in[first]," "process(&in[0]," "a ring a thread: .* wrong")
break_sample(graphMemcpyNodes wrong_pitch graphMemcpyNodes.cu
  "from.ptr, from.pitch" "from.ptr, size.width" "2D, rebuilt: .* wrong")
break_sample(dlpackExchange no_wait producer.cu
  "CUDA_CHECK(cudaStreamWaitEvent(consumer_stream, filled));" "" "values are wrong")
break_sample(managedAllocation wrong_kernel managedAllocation.cu "values[i] *= values[i]" "values[i] += values[i]" "values are wrong")
break_sample(managedPrefetch wrong_kernel managedPrefetch.cu "if (i < count) out[i]" "if (i > 0 && i < count) out[i]" "1 of .* wrong")

foreach(sample streamOrderedAllocation cappedMemoryPool managedMemoryPool graphMemoryNodes zeroCopyMapped)
  break_sample(${sample} last_element ${sample}.cu "if (i < count) out[i]" "if (i + 1 < count) out[i]" "1 of .* wrong")
endforeach()
break_sample(hostMemoryPool no_grant hostMemoryPool.cu
  "CUDA_CHECK(cudaMemPoolSetAccess(pool, &grant, 1));" "(void)grant;" "after the grant it is open")
break_sample(poolAddressSpace short_copy poolAddressSpace.cu "out, scratch, in.bytes()" "out, scratch, in.bytes() - 4" "1 of .* wrong")
break_sample(ipcMemoryPool child_dies ipcMemoryPool.cu
  "CUDA_CHECK(cudaDeviceSynchronize());" "std::abort();" "the child died: Aborted")
break_sample(ipcMemoryPool child_fails ipcMemoryPool.cu
  "cudaSetDevice(offer.device)" "cudaSetDevice(-1)" "in the child, cudaSetDevice")
break_sample(ipcMemoryPool child_idles ipcMemoryPool.cu "(values, values, offer.count)" "(values, values, 0)" "values are wrong")
break_sample(graphCaptureUpdate no_update graphCaptureUpdate.cu
  "CUDA_CHECK(cudaGraphExecUpdate(exec, diamond.capture(8, 0.5f), &update));" "" "updated with new factors: .* wrong")
break_sample(virtualMemoryGrow pages_reversed virtualMemoryGrow.cu
  "map(pages_[i], start()" "map(pages_[pages_.size() - 1 - i], start()" "at a new address: .* wrong")
break_sample(peerAccess last_element peerAccess.cu "if (i < count) to[i]" "if (i + 1 < count) to[i]" "1 of .* wrong")
break_sample(textureSurface texel_positions textureSurface.cu "normalizedCoords = 1" "normalizedCoords = 0" "values are wrong")
break_sample(programCache key_without_options programCache.cu
  "key += option + '\\0'" "key += option.substr(0, 2)" "power of 3: .* wrong")

break_sample(errorsAndRaces not_reversed errorsAndRaces.cu "piece[size - 1 - i]" "piece[i]" "values are wrong")
break_sample(launchConfigTuning no_leftovers launchConfigTuning.cu "i = first; i < count" "i = first + 1; i < count" "four at a time: 1 of")
break_sample(transferBandwidth short_copy transferBandwidth.cu "from, bytes, direction" "from, bytes - 4, direction" "there and back: .* wrong")
break_sample(systemWideAtomics not_atomic systemWideAtomics.cu "atomicAdd_system(counter, 1)" "(*counter)++" "given once: .* wrong")
break_sample(transpose not_turned transpose.cu "= tile[x][y]" "= tile[y][x]" "shared tile: .* wrong")
break_sample(reduction no_leftovers reduction.cu "leftover < count" "leftover + 1 < count" "wide loads: it is")
break_sample(prefixSum tiles_apart prefixSum.cu "before_tile = before;" "before_tile = 0;" "look back: .* wrong")
break_sample(histogram no_leftovers histogram.cu "leftover < count" "leftover + 1 < count" "bins by lane: 1 of 256")
break_sample(tiledMatmul last_step tiledMatmul.cu "k < side; ++k) sum +=" "k < side - 1; ++k) sum +=" "shared tiles: .* wrong")
break_sample(tensorCoreMatmul wrong_slice tensorCoreMatmul.cu "next % slices);" "0);" "ring of 2: .* wrong")
break_sample(cooperativeGridSync no_barrier cooperativeGridSync.cu "grid.sync();" "if (grid.is_valid()) __syncthreads();" "one launch: .* wrong")
break_sample(asyncSharedCopy no_margin asyncSharedCopy.cu "i < tile_size + window &&" "i < tile_size &&" "fetch ahead: .* wrong")
break_sample(threadBlockCluster own_block threadBlockCluster.cu
  "(&block_minimum, threadIdx.x)" "(&block_minimum, cluster.block_rank())" "a cluster: .* wrong")
break_sample(tmaTensorMap wrong_row tmaTensorMap.cu "left - margin, top - 1" "left - margin, top" "by tensor maps: .* wrong")
break_sample(graphConditionalNodes one_round graphConditionalNodes.cu "(go_on, *unfinished)" "(go_on, *unfinished > 1)" "graph decides: .* wrong")
break_sample(greenContext one_partition greenContext.cu "reserved.stream, others.stream" "reserved.stream, reserved.stream" "the long job kept out")
break_sample(jitLtoLinking missing_function jitLtoLinking.cu "\"__device__ unsigned user_step" "\"__device__ unsigned other" "nvJitLinkResult")

# These faults are races. Another process on the GPU, or streams that share a queue, can put the steps in order by luck.
foreach(race streamingCopyComputeOverlap.no_wait dlpackExchange.no_wait systemWideAtomics.not_atomic
    cooperativeGridSync.no_barrier)
  if(TEST Broken.${race})
    set_tests_properties(Broken.${race} PROPERTIES RUN_SERIAL ON ENVIRONMENT CUDA_DEVICE_MAX_CONNECTIONS=8)
  endif()
endforeach()
