/* The readers of foreign formats. Each is given content that its `recognise` accepted. */
#ifndef FORMATS_READERS_H
#define FORMATS_READERS_H

#include "formats/csv_table.h"
#include "formats/import_sink.h"
#include "formats/json_stream.h"

bool clblast_header_recognise(const char *content);
hone_status clblast_header_read(importer *in, const char *content);

hone_status table_read(importer *in, const char *content);

bool clblast_tuner_recognise(const json_stream *file);
hone_status clblast_tuner_read(importer *in, const json_stream *file);

bool kernel_tuner_recognise(const json_stream *file);
hone_status kernel_tuner_read(importer *in, const json_stream *file);

bool ktt_recognise(const json_stream *file);
hone_status ktt_read(importer *in, const json_stream *file);

bool t4_recognise(const json_stream *file);
hone_status t4_read(importer *in, const json_stream *file);

#endif
