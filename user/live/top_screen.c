/* The screen: processes at the top, the selected one's details below, keys and the trace last. */
#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/diag.h"
#include "base/text.h"
#include "live/top.h"
#include "live/tracing.h"

#define TRACER_LINES_SHOWN 6U
#define FIRST_INTERVAL_NS (250 * NS_PER_MS)
#define ESCAPE_KEY 27

enum colour {
	COLOUR_HEADING = 1,
	COLOUR_WARNING
};

struct screen {
	struct live_watch *watch;
	struct live_tracing tracing;
	pid_t selected;
	/* Of the details, in lines. `scroll` may pass `hidden`, since lines come and go. */
	size_t scroll, page, hidden;
	bool leaving;
};

static volatile sig_atomic_t interrupted;

static void on_signal(int number)
{
	interrupted = number;
}

/* The selected process, or the next one if that has gone. There is at least one. */
static size_t selection(const struct screen *screen)
{
	size_t i = 0;

	while (i + 1 < screen->watch->meters.count &&
	       screen->watch->meters.items[i]->target.process.pid < screen->selected)
		i++;
	return i;
}

static void draw_line(int y, const struct panel_line *line)
{
	const attr_t attributes[] = {
		[PANEL_PLAIN] = A_NORMAL,
		[PANEL_HEADING] = A_BOLD | COLOR_PAIR(COLOUR_HEADING),
		[PANEL_TITLE] = A_BOLD,
		[PANEL_SELECTED] = A_REVERSE,
		[PANEL_WARNING] = A_BOLD | COLOR_PAIR(COLOUR_WARNING),
	};
	bool unicode = panel_is_unicode();
	size_t columns;
	size_t bytes = text_fit(line->text, strlen(line->text), (size_t)COLS, &columns);

	attrset(attributes[line->style]);
	move(y, 0);
	for (size_t at = 0, length; at < bytes; at += length) {
		length = max_u64(text_character_bytes(line->text + at), 1);
		if (unicode || length == 1)
			addnstr(line->text + at, (int)length);
		else
			addch('?');
	}
	if (line->style == PANEL_SELECTED && columns < (size_t)COLS)
		hline(' ' | A_REVERSE, COLS - (int)columns);
}

/* Draws lines from `first` on in rows `y` up to `limit`, and frees the panel. */
static int draw_panel(struct panel *panel, size_t first, size_t y, size_t limit)
{
	for (size_t i = first; i < panel->lines.count && y < limit; i++)
		draw_line((int)y++, &panel->lines.items[i]);
	panel_free(panel);
	return panel->error;
}

static void quote_tracer(struct panel *panel, const struct live_tracing *tracing)
{
	static const char prefix[] = "proftrace: ";
	char said[sizeof(tracing->said)];
	char *rest = memcpy(said, tracing->said, sizeof(said));
	size_t limit = panel->lines.count + TRACER_LINES_SHOWN;

	for (const char *line; panel->lines.count < limit && (line = strsep(&rest, "\n"));) {
		line += strncmp(line, prefix, strlen(prefix)) ? 0 : strlen(prefix);
		if (strncmp(line, "tracing", strlen("tracing")))
			panel_paragraph(panel, PANEL_PLAIN, "%s", panel_safe(line, SIZE_MAX).text);
	}
}

static void describe_trace(struct panel *panel, const struct live_tracing *tracing)
{
	static const char *const words[] = {
		[LIVE_TRACING_STARTING] = "is starting",
		[LIVE_TRACING_STOPPING] = "is being finished",
		[LIVE_TRACING_DONE] = "has ended:",
		[LIVE_TRACING_FAILED] = "failed:",
	};

	if (tracing->state == LIVE_TRACING_ON)
		panel_line(panel, PANEL_WARNING, "Tracing %d into %s, for %.0f s", tracing->target,
			   tracing->path,
			   (double)(clock_ns(CLOCK_MONOTONIC) - tracing->since_ns) / 1e9);
	else if (tracing->state)
		panel_line(panel, PANEL_WARNING, "The trace of %d %s", tracing->target,
			   words[tracing->state]);
	if (tracing->state >= LIVE_TRACING_DONE)
		quote_tracer(panel, tracing);
}

static size_t first_detail(const struct screen *screen)
{
	return min_u64(screen->scroll, screen->hidden);
}

static int draw(struct screen *screen)
{
	const struct live_watch *watch = screen->watch;
	size_t index = selection(screen);
	const struct live_meter *meter = watch->meters.count ? watch->meters.items[index] : NULL;
	size_t bottom = (size_t)(LINES > 1 ? LINES - 1 : 0);
	size_t listed = max_u64(bottom / 4, 1);
	struct panel list = { .width = (size_t)COLS };
	struct panel details = list;
	struct panel trace = list;
	struct panel keys = list;
	size_t details_top;
	size_t trace_top;

	live_top_processes(&list, watch, index < listed ? 0 : index + 1 - listed, listed, index);
	if (meter) {
		screen->selected = meter->target.process.pid;
		live_top_details(&details, meter);
	}
	describe_trace(&trace, &screen->tracing);
	trace_top = bottom - min_u64(trace.lines.count, bottom / 2);
	details_top = min_u64(list.lines.count + 1, trace_top);
	screen->page = trace_top - details_top;
	screen->hidden = excess(details.lines.count, screen->page);
	panel_line(&keys, PANEL_SELECTED, " q quit   t %s%s%s%s",
		   screen->tracing.tracer ? "stop the trace" : "trace",
		   watch->meters.count > 1 ? "   Up/Down select" : "",
		   first_detail(screen) ? "   PgUp more above" : "",
		   screen->scroll < screen->hidden ? "   PgDn more below" : "");

	erase();
	if (draw_panel(&list, 0, 0, trace_top) |
	    draw_panel(&details, first_detail(screen), details_top, trace_top) |
	    draw_panel(&trace, 0, trace_top, bottom) | draw_panel(&keys, 0, bottom, bottom + 1))
		return -ENOMEM;
	refresh();
	return 0;
}

static void select_next(struct screen *screen, int step)
{
	size_t index = selection(screen) + (size_t)step;

	if (index >= screen->watch->meters.count)
		return;
	screen->selected = screen->watch->meters.items[index]->target.process.pid;
	screen->scroll = 0;
}

static void toggle_trace(struct screen *screen)
{
	const struct live_target *target =
		screen->watch->meters.count ?
			&screen->watch->meters.items[selection(screen)]->target :
			NULL;

	if (screen->tracing.tracer)
		live_tracing_stop(&screen->tracing);
	else if (target && !target->exited)
		live_tracing_start(&screen->tracing, target->process.pid);
	else if (target) /* Its number may be another process's by now. */
		screen->tracing = (struct live_tracing){ .state = LIVE_TRACING_FAILED,
							 .target = target->process.pid,
							 .said = "the process has exited\n" };
}

static void obey(struct screen *screen, int key)
{
	size_t step = max_u64(screen->page, 2) - 1;

	if (key == 'q' || key == 'Q')
		screen->leaving = true;
	else if (key == 't' || key == 'T')
		toggle_trace(screen);
	else if (key == KEY_UP || key == 'k')
		select_next(screen, -1);
	else if (key == KEY_DOWN || key == 'j')
		select_next(screen, 1);
	else if (key == KEY_NPAGE || key == ' ')
		screen->scroll = first_detail(screen) + step;
	else if (key == KEY_PPAGE || key == 'b')
		screen->scroll = excess(first_detail(screen), step);
	else if (key == ESCAPE_KEY && !screen->tracing.tracer)
		screen->tracing.state = LIVE_TRACING_NONE;
	else if (key == '\f')
		clearok(curscr, true);
}

static int interact(struct screen *screen)
{
	struct pollfd keyboard = { .fd = STDIN_FILENO, .events = POLLIN };
	int err = draw(screen);

	while (!err && !interrupted && !screen->leaving) {
		struct timespec pause = live_watch_pause(screen->watch);
		/* A resize arrives as a signal, and then as a key. */
		bool woken = ppoll(&keyboard, 1, &pause, NULL) != 0;
		int ended = live_watch_step(screen->watch);
		bool changed = live_tracing_poll(&screen->tracing) || ended;

		if (ended < 0)
			return ended;
		if (keyboard.revents & (POLLHUP | POLLERR | POLLNVAL))
			break;
		for (int key; (woken || ended) && (key = getch()) != ERR; changed = true)
			obey(screen, key);
		if (changed)
			err = draw(screen);
	}
	return err ? DIAG_FAIL(-err, "cannot draw the screen: %s", strerror(-err)) : 0;
}

static SCREEN *open_terminal(void)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP };
	SCREEN *terminal;

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		sigaction(endings[i], &(struct sigaction){ .sa_handler = on_signal }, NULL);
	terminal = newterm(NULL, stdout, stdin);
	if (terminal && !tigetstr("cup")) {
		endwin();
		delscreen(terminal);
		terminal = NULL;
	}
	if (!terminal)
		return NULL;
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(25);
	curs_set(0);
	if (!getenv("NO_COLOR") && start_color() == OK && use_default_colors() == OK) {
		init_pair(COLOUR_HEADING, COLOR_CYAN, -1);
		init_pair(COLOUR_WARNING, COLOR_YELLOW, -1);
	}
	return terminal;
}

int live_top_screen(struct live_watch *watch)
{
	struct screen screen = { .watch = watch };
	SCREEN *terminal = open_terminal();
	int err;

	if (!terminal)
		return DIAG_FAIL(ENOTTY,
				 "cannot draw on a terminal of type '%s'; set TERM, or use --once",
				 getenv("TERM") ?: "");
	live_watch_hurry(watch, FIRST_INTERVAL_NS);
	err = interact(&screen);
	endwin();
	delscreen(terminal);
	live_tracing_finish(&screen.tracing);
	/* The screen is gone, and with it the name of the log. */
	if (screen.tracing.state)
		fputs(screen.tracing.said, stderr);
	return err;
}
