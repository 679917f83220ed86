# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(key_without_options "key += option + '\\0'" "key += option.substr(0, 2)"
  FAILS_WITH "power of 3: .* wrong")
