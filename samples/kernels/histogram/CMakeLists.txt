shakedown_add_sample(histogram.cu cub_histogram.cu)
