/* Lays out lines without printf, which a small program may not have. */
#include "falconet_benchmark_parts.h"
#include "falconet_string.h"

/* The line break and the terminator follow. */
#define LONGEST_LINE (sizeof line->text - 2)

void falconet_line_add(falconet_line *line, const char *text)
{
    while (*text != '\0' && line->length < LONGEST_LINE) {
        line->text[line->length++] = *text++;
    }
}

void falconet_line_add_number(falconet_line *line, uint32_t value, size_t digits)
{
    char text[sizeof "4294967295"];
    const size_t end = sizeof text - 1;
    size_t start = end;
    text[end] = '\0';
    do {
        text[--start] = (char)('0' + value % 10);
        value /= 10;
    } while (start > 0 && (value != 0 || end - start < digits));
    falconet_line_add(line, text + start);
}

void falconet_line_align(falconet_line *line, size_t start, size_t end)
{
    const size_t cell = line->length - start;
    /* A cell that is too wide still keeps a space from the one before. */
    const size_t gap = end > line->length ? end - line->length : 1;
    if (line->length + gap <= LONGEST_LINE) {
        memmove(line->text + start + gap, line->text + start, cell);
        memset(line->text + start, ' ', gap);
        line->length += gap;
    }
}

void falconet_line_end(falconet_line *line)
{
    line->text[line->length] = '\n';
    line->text[line->length + 1] = '\0';
    line->length = 0;
    line->print(line->text);
}
