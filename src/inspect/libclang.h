/* The part of libclang's C API that Hone uses. It is stable, so declaring it here spares builds
 * the Clang headers. */
#ifndef INSPECT_LIBCLANG_H
#define INSPECT_LIBCLANG_H

#include "base/arena.h"
#include "base/error.h"

typedef struct cx_string {
    const void *data;
    unsigned flags;
} cx_string;

typedef struct cx_cursor {
    int kind, extra;
    const void *data[3];
} cx_cursor;

typedef struct cx_type {
    int kind;
    void *data[2];
} cx_type;

typedef struct cx_location {
    const void *data[2];
    unsigned position;
} cx_location;

typedef struct cx_range {
    const void *data[2];
    unsigned begin, end;
} cx_range;

typedef struct cx_ranges {
    unsigned count;
    cx_range *items;
} cx_ranges;

typedef struct cx_token {
    unsigned data[4];
    void *pointer;
} cx_token;

typedef struct cx_unsaved_file {
    const char *name, *content;
    unsigned long bytes;
} cx_unsaved_file;

typedef int (*cx_visitor)(cx_cursor child, cx_cursor parent, void *state);

enum {
    CX_VISIT_BREAK,
    CX_VISIT_CONTINUE,
    CX_VISIT_RECURSE
};

enum {
    CX_PARSE_RECORD_MACROS = 0x1,
    CX_PARSE_SKIP_BODIES = 0x40,
    CX_PARSE_KEEP_GOING = 0x200,
    CX_SEVERITY_ERROR = 3,
    CX_TOKEN_IDENTIFIER = 2,
    CX_TOKEN_COMMENT = 4
};

enum {
    CX_UNEXPOSED_DECLARATION = 1,
    CX_UNION = 3,
    CX_ENUM = 5,
    CX_FUNCTION = 8,
    CX_VARIABLE = 9,
    CX_TYPEDEF = 20,
    CX_NAMESPACE = 22,
    CX_LINKAGE = 23,
    CX_FUNCTION_TEMPLATE = 30,
    CX_TYPE_ALIAS = 36,
    CX_NAME_EXPRESSION = 101,
    CX_CALL = 103,
    CX_BLOCK = 202,
    CX_ANNOTATION = 406,
    CX_MACRO_DEFINITION = 501,
    CX_MACRO_EXPANSION = 502,
    CX_INCLUSION = 503
};

enum {
    CX_TYPE_VOID = 2,
    CX_TYPE_BOOL = 3,
    CX_TYPE_LAST_UNSIGNED = 11,
    CX_TYPE_FIRST_SIGNED = 13,
    CX_TYPE_LAST_SIGNED = 19,
    CX_TYPE_FLOAT = 21,
    CX_TYPE_DOUBLE = 22,
    CX_TYPE_HALF = 31,
    CX_TYPE_FLOAT16 = 32,
    CX_TYPE_POINTER = 101,
    CX_TYPE_RECORD = 105,
    CX_TYPE_ENUM = 106,
    CX_TYPE_ARRAY = 112,
    CX_TYPE_VECTOR = 113,
    CX_TYPE_OPEN_ARRAY = 114,
    CX_TYPE_FIRST_IMAGE = 121, /* twelve kinds that are read, then written, then both */
    CX_TYPE_SAMPLER = 157,
    CX_TYPE_OPENCL_VECTOR = 176,
    CX_TYPE_ATOMIC = 177
};

/* Each is the result, the name after "clang_", and the parameters. */
#define LIBCLANG_FUNCTIONS(F)                                                                      \
    F(const char *, getCString, cx_string)                                                         \
    F(void, disposeString, cx_string)                                                              \
    F(void *, createIndex, int, int)                                                               \
    F(void, disposeIndex, void *)                                                                  \
    F(int, parseTranslationUnit2, void *, const char *, const char *const *, int,                  \
      cx_unsaved_file *, unsigned, unsigned, void **)                                              \
    F(void, disposeTranslationUnit, void *)                                                        \
    F(unsigned, getNumDiagnostics, void *)                                                         \
    F(void *, getDiagnostic, void *, unsigned)                                                     \
    F(void, disposeDiagnostic, void *)                                                             \
    F(int, getDiagnosticSeverity, void *)                                                          \
    F(cx_string, getDiagnosticSpelling, void *)                                                    \
    F(cx_location, getDiagnosticLocation, void *)                                                  \
    F(void *, getFile, void *, const char *)                                                       \
    F(cx_location, getLocationForOffset, void *, void *, unsigned)                                 \
    F(void, getExpansionLocation, cx_location, void **, unsigned *, unsigned *, unsigned *)        \
    F(void, getPresumedLocation, cx_location, cx_string *, unsigned *, unsigned *)                 \
    F(cx_range, getRange, cx_location, cx_location)                                                \
    F(cx_location, getRangeStart, cx_range)                                                        \
    F(cx_location, getRangeEnd, cx_range)                                                          \
    F(cx_ranges *, getSkippedRanges, void *, void *)                                               \
    F(void, disposeSourceRangeList, cx_ranges *)                                                   \
    F(void, tokenize, void *, cx_range, cx_token **, unsigned *)                                   \
    F(void, disposeTokens, void *, cx_token *, unsigned)                                           \
    F(int, getTokenKind, cx_token)                                                                 \
    F(cx_string, getTokenSpelling, void *, cx_token)                                               \
    F(cx_location, getTokenLocation, void *, cx_token)                                             \
    F(cx_cursor, getTranslationUnitCursor, void *)                                                 \
    F(unsigned, visitChildren, cx_cursor, cx_visitor, void *)                                      \
    F(cx_string, getCursorSpelling, cx_cursor)                                                     \
    F(cx_range, getCursorExtent, cx_cursor)                                                        \
    F(cx_type, getCursorType, cx_cursor)                                                           \
    F(cx_cursor, getCursorReferenced, cx_cursor)                                                   \
    F(cx_cursor, getCursorSemanticParent, cx_cursor)                                               \
    F(unsigned, isCursorDefinition, cx_cursor)                                                     \
    F(unsigned, isInvalidDeclaration, cx_cursor)                                                   \
    F(int, Cursor_getNumArguments, cx_cursor)                                                      \
    F(cx_cursor, Cursor_getArgument, cx_cursor, unsigned)                                          \
    F(long long, Cursor_getOffsetOfField, cx_cursor)                                               \
    F(unsigned, Cursor_isBitField, cx_cursor)                                                      \
    F(cx_cursor, Cursor_getVarDeclInitializer, cx_cursor)                                          \
    F(int, Cursor_isNull, cx_cursor)                                                               \
    F(cx_type, getCanonicalType, cx_type)                                                          \
    F(cx_string, getTypeSpelling, cx_type)                                                         \
    F(cx_cursor, getTypeDeclaration, cx_type)                                                      \
    F(cx_type, getPointeeType, cx_type)                                                            \
    F(cx_type, getElementType, cx_type)                                                            \
    F(long long, getNumElements, cx_type)                                                          \
    F(cx_type, getEnumDeclIntegerType, cx_cursor)                                                  \
    F(cx_type, Type_getValueType, cx_type)                                                         \
    F(unsigned, isConstQualifiedType, cx_type)                                                     \
    F(long long, Type_getSizeOf, cx_type)                                                          \
    F(unsigned, Type_visitFields, cx_type, int (*)(cx_cursor, void *), void *)

typedef struct libclang_api {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are declarations */
#define DECLARE(result, name, ...) result (*name)(__VA_ARGS__);
    LIBCLANG_FUNCTIONS(DECLARE)
#undef DECLARE
} libclang_api;

/* Filled by libclang_load. */
extern libclang_api clang;

/* The library that $HONE_LIBCLANG names, else the newest one that the loader finds. */
hone_status libclang_load(void);

/* Moves the string into the pool. NULL without memory. */
const char *libclang_string(cx_string string, arena *pool);

/* What follows `start` in the first of the declaration's annotations to begin so, or NULL. */
const char *libclang_annotation(cx_cursor declaration, const char *start, arena *pool);

bool libclang_has_initial_value(cx_cursor variable);

#endif
