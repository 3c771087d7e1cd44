// Runs a .hex on simavr's ATmega328P and reports what its pins and UART do.
//
//   simulator FIRMWARE.hex         time passes only on `run`
//   simulator FIRMWARE.hex --pty   time follows the real clock, and the UART is a pseudo-terminal
//
// Input lines:   send HEX | run MICROS | reset MCUSR | hang
// Output lines:  pty PATH | pulse RISE SERVO WIDTH | led TIME LEVEL | in TIME BYTE | out TIME BYTE
//                | ran TIME LOWEST_STACK_POINTER
// Times are simulated microseconds. The time of `in` is the end of the byte's stop bit.

#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <avr_ioport.h>
#include <avr_uart.h>
#include <sim_avr.h>
#include <sim_hex.h>

enum {
    CYCLES_PER_MICRO = 16,
    // The fingers, and then the wrist.
    SERVOS = 6,
    THUMB_PIN = 2,
    LED_PIN = 5,
    MCUSR = 0x54,
    BYTE_MICROS = 20,
    // simavr counts a parity bit whether there is one or not, so it takes bytes no faster than this.
    BYTE_SPACING_MICROS = 22,
};

static avr_t *avr;
static int terminal = -1;
static double rose[SERVOS];
static unsigned lowest_stack = 0xFFFF;
static uint8_t line_bytes[1 << 16];
static uint16_t line_front, line_back;

static double now(void) { return (double)avr->cycle / CYCLES_PER_MICRO; }

static void fail(const char *what) {
    fprintf(stderr, "simulator: %s\n", what);
    exit(1);
}

static void servo_pin_changed(avr_irq_t *irq, uint32_t level, void *unused) {
    int servo = irq->irq - THUMB_PIN;
    if (level && !rose[servo]) {
        rose[servo] = now();
    } else if (!level && rose[servo]) {
        printf("pulse %.2f %d %.2f\n", rose[servo], servo, now() - rose[servo]);
        rose[servo] = 0;
    }
}

static void led_changed(avr_irq_t *irq, uint32_t level, void *unused) {
    printf("led %.2f %u\n", now(), level);
}

static void byte_sent(avr_irq_t *irq, uint32_t value, void *unused) {
    uint8_t byte = value;
    printf("out %.2f %u\n", now(), byte);
    // As on a real line, what nobody reads is lost.
    if (terminal >= 0 && write(terminal, &byte, 1) < 0) return;
}

static avr_irq_t *uart(int which) { return avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), which); }

static avr_cycle_count_t deliver_byte(avr_t *unused_avr, avr_cycle_count_t when, void *unused) {
    if (line_front == line_back) return 0;
    uint8_t byte = line_bytes[line_front++];
    printf("in %.2f %u\n", now() + BYTE_MICROS, byte);
    avr_raise_irq(uart(UART_IRQ_INPUT), byte);
    return when + BYTE_SPACING_MICROS * CYCLES_PER_MICRO;
}

static void send_byte(uint8_t byte) {
    line_bytes[line_back++] = byte;
    if (!avr_cycle_timer_status(avr, deliver_byte, NULL)) avr_cycle_timer_register(avr, 1, deliver_byte, NULL);
}

static avr_cycle_count_t wake(avr_t *unused_avr, avr_cycle_count_t when, void *unused) { return when + 16; }

static void skip_sleep(avr_t *unused_avr, avr_cycle_count_t cycles) {}

static void run(unsigned micros) {
    avr_cycle_count_t cycles = (avr_cycle_count_t)micros * CYCLES_PER_MICRO, end = avr->cycle + cycles;
    // A sleeping chip jumps to the next timer, which must not lie past the end.
    avr_cycle_timer_register(avr, cycles, wake, NULL);
    while (avr->cycle < end) {
        int state = avr_run(avr);
        if (state == cpu_Done || state == cpu_Crashed) fail("the firmware crashed");
        // The two halves of the stack pointer are written with interrupts off.
        unsigned stack = avr->data[R_SPL] | avr->data[R_SPH] << 8;
        if (avr->sreg[S_I] && stack < lowest_stack) lowest_stack = stack;
    }
    avr_cycle_timer_cancel(avr, wake, NULL);
}

static void reset(unsigned cause) {
    avr_reset(avr);
    avr->data[MCUSR] = cause;
    line_front = line_back;
    memset(rose, 0, sizeof rose);
}

// Sends the program into an endless loop, as a bug might.
static void hang(void) {
    const uint8_t jump_to_self[] = {0xFF, 0xCF};
    avr->pc = avr->flashend - 3;
    memcpy(avr->flash + avr->pc, jump_to_self, sizeof jump_to_self);
    avr->state = cpu_Running;
}

static void obey_line(void) {
    static char *line;
    static size_t capacity;
    unsigned number;
    if (getline(&line, &capacity, stdin) < 0) exit(0);
    if (strncmp(line, "send ", 5) == 0) {
        for (char *hex = line + 5; sscanf(hex, "%2x", &number) == 1; hex += 2) send_byte(number);
    } else if (sscanf(line, "run %u", &number) == 1) {
        run(number);
        printf("ran %.2f %u\n", now(), lowest_stack);
    } else if (sscanf(line, "reset %u", &number) == 1) {
        reset(number);
    } else if (strcmp(line, "hang\n") == 0) {
        hang();
    } else {
        fail("unknown command");
    }
    fflush(stdout);
}

static void serve_terminal(void) {
    // The far end stays open here too, so that hosts can come and go.
    int far_end;
    struct termios raw = {0};
    cfmakeraw(&raw);
    if (openpty(&terminal, &far_end, NULL, &raw, NULL) < 0) fail("no pseudo-terminal");
    fcntl(terminal, F_SETFL, O_NONBLOCK);
    setvbuf(stdin, NULL, _IONBF, 0);
    printf("pty %s\n", ttyname(far_end));
    for (;;) {
        // Simulated time never runs ahead of real time, so a busy host cannot trip the watchdog early.
        fflush(stdout);
        usleep(1000);
        struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
        if (poll(&input, 1, 0) > 0) obey_line();
        uint8_t bytes[1000 / BYTE_SPACING_MICROS];
        ssize_t count = read(terminal, bytes, sizeof bytes);
        for (ssize_t i = 0; i < count; i++) send_byte(bytes[i]);
        run(1000);
    }
}

int main(int argc, char **argv) {
    if (argc < 2) fail("usage: simulator FIRMWARE.hex [--pty]");
    uint32_t size, start, no_flags = 0;
    uint8_t *program = read_ihex_file(argv[1], &size, &start);
    if (!program) fail("cannot read the .hex file");

    avr = avr_make_mcu_by_name("atmega328p");
    avr_init(avr);
    avr->frequency = CYCLES_PER_MICRO * 1000000;
    avr->sleep = skip_sleep;
    avr_loadcode(avr, program, size, start);
    avr->data[MCUSR] = 1;

    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_flags);
    avr_irq_register_notify(uart(UART_IRQ_OUTPUT), byte_sent, NULL);
    avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ('B'), LED_PIN), led_changed, NULL);
    for (int servo = 0; servo < SERVOS; servo++) {
        avr_irq_t *pin = avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ('D'), THUMB_PIN + servo);
        avr_irq_register_notify(pin, servo_pin_changed, NULL);
    }

    if (argc > 2) serve_terminal();
    for (;;) obey_line();
}
