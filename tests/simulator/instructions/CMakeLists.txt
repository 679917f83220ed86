if(TARGET GTest::gmock_main)
  shakedown_simulated_test(NAME scalar GTEST SOURCES scalar_test.cpp)
endif()
