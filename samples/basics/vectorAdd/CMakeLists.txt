shakedown_add_sample(vectorAdd.cu)
