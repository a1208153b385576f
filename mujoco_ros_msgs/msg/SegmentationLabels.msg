# Parallel arrays. `id` is R + 256 G + 65536 B of a segmentation pixel; 0 is background.
uint32[] id
string[] geom
string[] body
