add_executable(print_tables print_tables.cpp)
shakedown_configure_target(print_tables)
target_link_libraries(print_tables PRIVATE shakedown_board)

add_test(NAME Docs.GeneratedPartsAreFresh
  COMMAND sh -c [[command -v python3 >/dev/null || exit 77; exec python3 "$@"]] sh
    ${PROJECT_SOURCE_DIR}/scripts/generate_docs.py --check ${PROJECT_BINARY_DIR})
set_tests_properties(Docs.GeneratedPartsAreFresh PROPERTIES SKIP_RETURN_CODE 77 LABELS scripts TIMEOUT 120)
