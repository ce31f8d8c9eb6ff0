#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

int count_with_branch(REAL c_re, REAL c_im) {
  REAL re = 0;
  REAL im = 0;
  int count = 0;
  while (count < LIMIT && re * re + im * im <= 4) {
    ++count;
    const REAL next = re * re - im * im + c_re;
    im = 2 * re * im + c_im;
    re = next;
  }
  return count;
}

kernel void run(global int* counts) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  const int width = get_global_size(0);
  const int height = get_global_size(1);
  const REAL half_pixel = (REAL)1.5f / height;
  counts[row * width + column] =
      count_with_branch((2 * column + 1 - width) * half_pixel - 0.5f, (height - 1 - 2 * row) * half_pixel);
}
