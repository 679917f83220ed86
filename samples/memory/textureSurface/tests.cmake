# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(texel_positions "normalizedCoords = 1" "normalizedCoords = 0"
  FAILS_WITH "values are wrong")

exempt_from_audit("drop cuMemcpy3D" BECAUSE "that copy poisons the array, which a correct kernel then overwrites")
