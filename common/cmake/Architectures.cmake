# Sets `out` to machine code for each candidate that is in `known`, and PTX for the newest.
function(shakedown_known_architectures out known)
  set(chosen)
  foreach(candidate IN LISTS ARGN)
    if(candidate IN_LIST known)
      list(APPEND chosen ${candidate}-real)
      set(newest ${candidate})
    endif()
  endforeach()
  set(${out} ${chosen} ${newest}-virtual PARENT_SCOPE)
endfunction()

# For a package. Orin (87) and Thor (101 in CUDA 12, 110 in 13) don't run the machine code of their desktop relatives.
function(shakedown_list_all_architectures out known)
  shakedown_known_architectures(all "${known}" 70 75 80 87 90 100 101 110 120)
  set(${out} "${all}" PARENT_SCOPE)
endfunction()

# Sets `out` to a value for CUDA_ARCHITECTURES. `present` lists the GPUs at hand and `known` what nvcc can build,
# both as numbers such as 87.
function(shakedown_choose_architectures out present known)
  list(SORT known COMPARE NATURAL)
  set(chosen)
  foreach(gpu IN LISTS present)
    # A GPU newer than nvcc runs the PTX of the newest architecture before it.
    set(nearest)
    foreach(candidate IN LISTS known)
      if(candidate LESS_EQUAL gpu)
        set(nearest ${candidate})
      endif()
    endforeach()
    list(APPEND chosen ${nearest})
  endforeach()

  if(NOT chosen)
    shakedown_known_architectures(chosen "${known}" 75 80 87 90)  # each adds to the build time; newer GPUs run the PTX
  endif()
  list(REMOVE_DUPLICATES chosen)
  set(${out} "${chosen}" PARENT_SCOPE)
endfunction()
