/* The readers of foreign formats. Each is given content that its `recognise` accepted. */
#ifndef FORMATS_READERS_H
#define FORMATS_READERS_H

#include "formats/intake.h"
#include "formats/listing.h"
#include "formats/table.h"

bool clblast_header_recognise(const char *content);
hone_status clblast_header_read(intake *in, const char *content);

hone_status table_read(intake *in, const char *content);

bool clblast_tuner_recognise(const listing *file);
hone_status clblast_tuner_read(intake *in, const listing *file);

bool kernel_tuner_recognise(const listing *file);
hone_status kernel_tuner_read(intake *in, const listing *file);

bool ktt_recognise(const listing *file);
hone_status ktt_read(intake *in, const listing *file);

bool t4_recognise(const listing *file);
hone_status t4_read(intake *in, const listing *file);

#endif
