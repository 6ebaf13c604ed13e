// Random operations on the streams of fmemopen and open_memstream.
#include "driver.h"
// The driver's header chooses the features, so it comes first.
#include <stdlib.h>
#include <string.h>

static const char* const pieces[] = {"a", "bc", "12", "-3", " ", "\n", "\n", ","};

static void write_something(FILE* stream) {
  char text[16];
  compose(text, pieces, COUNT(pieces), 4);
  switch (below(5)) {
    case 0: SEE(fputc('x', stream)); break;
    case 1: SEE(fputs(text, stream)); break;
    case 2: SEE(fwrite(text, 1, strlen(text) + 1, stream)); break;
    case 3: SEE(fprintf(stream, "%d%s", (int)below(100), "!")); break;
    default: SEE(fflush(stream));
  }
}

static void read_something(FILE* stream) {
  char text[16] = "", *line = NULL;
  size_t size = 0;
  int number = 0;
  switch (below(7)) {
    case 0: SEE(fgetc(stream)); break;
    case 1: SEE_TEXT(fgets(text, 1 + below(8), stream)); break;
    case 2: SEE(fread(text, 2, below(4), stream)); break;
    case 3: SEE(getdelim(&line, &size, ',', stream)); break;
    case 4: SEE(fscanf(stream, "%d", &number)); break;
    case 5: SEE(fscanf(stream, " %3[a-c]", text)); break;
    default:
      if ((number = getc_unlocked(stream)) != EOF) SEE(ungetc(number, stream));
  }
  SEE_BYTES(text, sizeof text);
  SEE(number);
  SEE(size);
  free(line);
}

static void try_array(void) {
  static const char* const modes[] = {"r", "w", "a", "r+", "w+", "a+"};
  char array[24] = "";
  compose(array, pieces, COUNT(pieces), 10);
  const char* mode = PICK(modes);
  size_t size = 1 + below(sizeof array - 1);
  FILE* stream = fmemopen(array, size, mode);
  if (below(4) == 0) setbuf(stream, NULL);
  REPEAT(3) {
    int reads = mode[1] == '+' ? below(2) : *mode == 'r';
    for (unsigned left = below(4); left > 0; --left) {
      reads ? read_something(stream) : write_something(stream);
      SEE(feof(stream) * 2 + ferror(stream));
      SEE_BYTES(array, sizeof array);
    }
    if (*mode != 'a') SEE(ftell(stream));
    // C wants a seek between reading and writing.
    if (!reads) SEE(fflush(stream));
    below(2) ? rewind(stream) : SEE(fseek(stream, below(size + 1), SEEK_SET));
    clearerr(stream);
  }
  SEE(fileno(stream));
  SEE(fclose(stream));
  SEE_BYTES(array, sizeof array);
}

static void try_growing(void) {
  char* text;
  size_t length;
  FILE* stream = open_memstream(&text, &length);
  REPEAT(5) write_something(stream);
  if (below(4) == 0) SEE(fprintf(stream, "%9000d", 1));
  SEE(ftell(stream));
  SEE(fflush(stream));
  SEE_BYTES(text, length + 1);
  if (below(2)) SEE(fseek(stream, below(length + 4), SEEK_SET));
  write_something(stream);
  SEE(fclose(stream));
  SEE_BYTES(text, length + 1);
  free(text);
}

int main(void) {
  REPEAT(120) try_array();
  REPEAT(12) try_growing();
}
