// What the models below ask for. They take the place of the C library's input and output.

// A sanitizer sees these accesses.
void __hector_check_read(const void* pointer, size_t count) {
  for (size_t i = 0; i < count; ++i) (void)((const volatile char*)pointer)[i];
}

void __hector_check_write(void* pointer, size_t count) {
  for (volatile char* at = pointer; count > 0; --count, ++at) *at = *at;
}

void __hector_require(int condition) {
  if (!condition) hector_leave();
}

_Noreturn void __hector_unsupported(__attribute__((unused)) const char* what) { hector_leave(); }
void __hector_guess(__attribute__((unused)) const char* what) {}
void __hector_assuming(__attribute__((unused)) const char* text) {}
