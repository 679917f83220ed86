# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(last_element "if (i < count) out[i]" "if (i + 1 < count) out[i]"
  FAILS_WITH "1 of .* wrong")

provokes_api_errors(BECAUSE "it allocates past the cap, and checks that the pool refuses")
