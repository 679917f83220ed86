# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(layers_share_a_cache "layer_cache.data += layer_cache_size(config_, positions_);" ""
  FAILS_WITH "separate launches: .* wrong")

try_sizes(cached 1 4099)
try_sizes(tokens 1 40)
try_arguments(one_layer_in_4_bits --layers 1 --bits 4)
