shakedown_add_sample(radixSort.cu cub_sort.cu)
