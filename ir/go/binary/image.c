/* An ELF file as the memory that it would be loaded to. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ir/go/binary/binary.h"

/* Linkers make a handful, and every read searches them. */
enum { MAX_SEGMENTS = 64 };

tp_status tp_binary_error(tp_binary *b, tp_status status, const char *format, ...) {
    TP_TEXT(message, &b->ctx->heap);
    va_list args;
    va_start(args, format);
    tp_text_vformat(&message, format, args);
    va_end(args);
    return tp_error(b->ctx, status, TP_NO_POS, "%s: %s", b->path, message.at);
}

/* The mapping is private and writable, so that relocations can be applied to it. */
static tp_status map_file(tp_binary *b) {
    struct stat status;
    int file = open(b->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const char *problem = file < 0 || fstat(file, &status) ? strerror(errno)
                          : !S_ISREG(status.st_mode)       ? "not a regular file"
                                                           : NULL;
    if (!problem && status.st_size) {
        void *bytes =
            mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
        if (bytes == MAP_FAILED)
            problem = strerror(errno);
        else
            b->bytes = bytes, b->size = (size_t)status.st_size;
    }
    if (file >= 0)
        close(file);
    return problem ? tp_binary_error(b, TP_ERR_SYSTEM, "%s", problem) : TP_OK;
}

static const tp_arch *find_arch(const GElf_Ehdr *header) {
    static const struct {
        const char *name;
        unsigned machine;
    } machines[] = {{"amd64", EM_X86_64}, {"arm64", EM_AARCH64},     {"386", EM_386},
                    {"arm", EM_ARM},      {"riscv64", EM_RISCV},     {"ppc64le", EM_PPC64},
                    {"ppc64", EM_PPC64},  {"loong64", EM_LOONGARCH}, {"s390x", EM_S390},
                    {"mips", EM_MIPS},    {"mipsle", EM_MIPS},       {"mips64", EM_MIPS},
                    {"mips64le", EM_MIPS}};
    const tp_arch *arch;
    for (size_t i = 0; (arch = tp_arch_at(i)); i++)
        for (size_t j = 0; j < TP_LENGTH(machines); j++)
            if (machines[j].machine == header->e_machine && !strcmp(machines[j].name, arch->name) &&
                arch->big_endian == (header->e_ident[EI_DATA] == ELFDATA2MSB) &&
                (arch->word_size == 8) == (header->e_ident[EI_CLASS] == ELFCLASS64))
                return arch;
    return NULL;
}

static bool is_inside(const tp_binary *b, uint64_t offset, uint64_t size) {
    return offset <= b->size && size <= b->size - offset;
}

static tp_status read_segments(tp_binary *b, const GElf_Ehdr *header) {
    bool is_whole = is_inside(b, header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize);
    for (int i = 0; is_whole && i < header->e_phnum; i++) {
        GElf_Phdr segment;
        is_whole =
            gelf_getphdr(b->elf, i, &segment) && (segment.p_type != PT_LOAD || !segment.p_filesz ||
                                                  is_inside(b, segment.p_offset, segment.p_filesz));
        if (is_whole && segment.p_type == PT_LOAD && segment.p_filesz)
            TP_PUSH(&b->arena, &b->segments,
                    {segment.p_vaddr, segment.p_offset, segment.p_filesz, segment.p_flags & PF_W});
    }
    if (b->segments.count > MAX_SEGMENTS)
        return tp_binary_error(b, TP_ERR_LIMIT, "more than %d loadable segments", MAX_SEGMENTS);
    return is_whole ? TP_OK : tp_binary_error(b, TP_ERR_INPUT, "the ELF file is truncated");
}

tp_status tp_binary_map(tp_binary *b) {
    TP_TRY(map_file(b));
    if (b->size < SELFMAG || memcmp(b->bytes, ELFMAG, SELFMAG) != 0)
        return tp_binary_error(b, TP_ERR_INPUT, "not an ELF file");
    GElf_Ehdr header;
    elf_version(EV_CURRENT);
    if (!(b->elf = elf_memory((char *)b->bytes, b->size)) || !gelf_getehdr(b->elf, &header))
        return tp_binary_error(b, TP_ERR_INPUT, "the ELF header is truncated or invalid");
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        return tp_binary_error(b, TP_ERR_INPUT, "not an executable or a shared object");
    if (!(b->arch = find_arch(&header)))
        return tp_binary_error(b, TP_ERR_UNSUPPORTED, "ELF machine %u is not a target of Go",
                               header.e_machine);
    b->info.arch = b->arch->name;
    b->info.is_position_independent = header.e_type == ET_DYN;
    b->budget = (int64_t)b->size * TP_BINARY_MAX_EXPANSION;
    return read_segments(b, &header);
}

void tp_binary_unmap(tp_binary *b) {
    dwarf_end(b->dwarf);
    elf_end(b->elf);
    if (b->bytes)
        munmap(b->bytes, b->size);
}

uint8_t *tp_binary_locate(const tp_binary *b, uint64_t address, uint64_t size) {
    TP_EACH(segment, b->segments) {
        uint64_t offset = address - segment->address;
        if (offset <= segment->size && size <= segment->size - offset)
            return b->bytes + segment->offset + offset;
    }
    return NULL;
}

bool tp_binary_has_table(const tp_binary *b, go_table table, uint64_t entry_size) {
    return !table.count ||
           (table.count <= b->size && tp_binary_locate(b, table.address, table.count * entry_size));
}

uint64_t tp_binary_read(const tp_binary *b, uint64_t address, uint64_t size) {
    const uint8_t *bytes = tp_binary_locate(b, address, size);
    if (!bytes || size == 1)
        return bytes ? *bytes : 0;
    uint64_t value = 0;
    if (size == 8)
        memcpy(&value, bytes, 8);
    else if (size == 4)
        memcpy(&value, bytes, 4);
    else
        memcpy(&value, bytes, 2);
    return b->arch->big_endian ? be64toh(value) >> (64 - 8 * size) : le64toh(value);
}

uint64_t tp_binary_read_word(const tp_binary *b, uint64_t address, uint64_t index) {
    uint64_t word = (uint64_t)b->arch->word_size;
    return tp_binary_read(b, address + index * word, word);
}

uint64_t tp_binary_read_varint(const tp_binary *b, uint64_t *address) {
    uint64_t value = 0, byte = 0x80;
    for (unsigned shift = 0; shift < 64 && byte & 0x80; shift += 7)
        value |= ((byte = tp_binary_read(b, (*address)++, 1)) & 0x7F) << shift;
    return value;
}

bool tp_binary_charge(tp_binary *b, uint64_t bytes) {
    b->budget = b->budget < 0 || bytes > (uint64_t)b->budget ? -1 : b->budget - (int64_t)bytes;
    return b->budget >= 0;
}

tp_string tp_binary_read_text(tp_binary *b, uint64_t *address, uint64_t length) {
    const char *text = (const char *)tp_binary_locate(b, *address, length);
    *address += length;
    return text && tp_binary_charge(b, length) ? (tp_string){text, length} : (tp_string){"", 0};
}

uint64_t tp_binary_search_data(const tp_binary *b, uint64_t step,
                               bool (*matches)(const tp_binary *, uint64_t)) {
    TP_EACH(segment, b->segments)
        for (uint64_t offset = -segment->address % step;
             segment->is_writable && offset < segment->size; offset += step)
            if (matches(b, segment->address + offset))
                return segment->address + offset;
    return 0;
}

/* libelf reads these from the mapping, so they must stay as it validated them. */
static bool overlaps_headers(const GElf_Ehdr *file, uint64_t offset, uint64_t size) {
    return offset < sizeof *file || (offset + size > file->e_shoff &&
                                     offset < file->e_shoff + file->e_shnum * sizeof(GElf_Shdr));
}

/* In a position-independent file a pointer's value may be only in its relocation. Addresses are
 * those of a load at zero. */
void tp_binary_relocate(tp_binary *b) {
    GElf_Ehdr file;
    gelf_getehdr(b->elf, &file);
    uint64_t word = (uint64_t)b->arch->word_size;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(b->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            !(header.sh_flags & SHF_ALLOC) || !tp_binary_charge(b, header.sh_size))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Rela entry;
        for (int i = 0; data && gelf_getrela(data, i, &entry); i++) {
            uint8_t *target = tp_binary_locate(b, entry.r_offset, word);
            if (!target || overlaps_headers(&file, (uint64_t)(target - b->bytes), word) ||
                GELF_R_SYM(entry.r_info) || tp_binary_read(b, entry.r_offset, word))
                continue;
            for (uint64_t j = 0; j < word; j++)
                target[b->arch->big_endian ? word - 1 - j : j] =
                    (uint8_t)((uint64_t)entry.r_addend >> 8 * j);
        }
    }
}
