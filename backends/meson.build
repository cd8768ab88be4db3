subdir('cpu')
subdir('cuda')
subdir('opencl')
