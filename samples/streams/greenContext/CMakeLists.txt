shakedown_add_sample(greenContext.cu)
