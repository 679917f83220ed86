# A project as a user would write it for nvcc.
NVCC ?= nvcc
FLAGS = -ccbin g++ -m64 -O2 -gencode arch=compute_80,code=sm_80 -I/usr/local/cuda/include -Xcompiler -Wall

program: main.o kernels.o
	$(NVCC) $(FLAGS) $^ -o $@ -L/usr/local/cuda/lib64 -lcudart

%.o: %.cu
	$(NVCC) $(FLAGS) -dc $< -o $@

%.o: %.cc
	$(NVCC) $(FLAGS) -c $< -o $@
