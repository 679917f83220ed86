# What `pip install` puts in the Python package shakedown_runner, beside the simulator. pyproject.toml has the rest.
install(TARGETS shakedown DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/bin/boards DESTINATION bin)
install(FILES python/shakedown_runner/__init__.py DESTINATION .)
# The plugin is also the package pytest-shakedown. If both owned one file, uninstalling either would break the other.
install(FILES python/pytest_shakedown/__init__.py DESTINATION . RENAME pytest_plugin.py)
