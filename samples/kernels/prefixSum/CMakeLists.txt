shakedown_add_sample(prefixSum.cu cub_scan.cu)
