shakedown_add_sample(int8Matmul.cu)
