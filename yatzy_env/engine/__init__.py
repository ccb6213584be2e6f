"""The kernels, `Games`, and their buffers and threads."""
