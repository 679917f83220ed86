shakedown_add_sample(lesson.cpp)
