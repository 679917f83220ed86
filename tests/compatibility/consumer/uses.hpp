#pragma once

// Checks that each of the expressions after it still converts to T.
template <class T, class... Values>
void are(const Values&... values) {
  (static_cast<void>([](const T&) {}(values)), ...);
}

// Checks that the linker finds each of the functions.
template <class... Functions>
void links(Functions*... /*functions*/) {}
