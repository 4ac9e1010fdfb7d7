"""A bare WebKitGTK web view, driven as an iOS app drives a WKWebView.

It loads a string with a base address, runs scripts in it and hears its message handler. Each line in is `load HTML`,
`run SCRIPT` or `kill`; each line out is `frame TEXT` or `died`. HTML is written as a JSON string.
"""

import json
import os
import queue
import sys
import threading
from ctypes import CDLL, CFUNCTYPE, c_char_p, c_int, c_ssize_t, c_void_p, string_at

library = CDLL("libwebkit2gtk-4.1.so.0")


def call(name, *arguments):
    function = getattr(library, name)
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def say(line):
    sys.stdout.buffer.write(line + b"\n")
    sys.stdout.buffer.flush()


@CFUNCTYPE(None, c_void_p, c_void_p, c_void_p)
def on_message(_manager, result, _data):
    text = call("jsc_value_to_string", call("webkit_javascript_result_get_js_value", c_void_p(result)))
    say(b"frame " + string_at(text))
    call("g_free", text)


@CFUNCTYPE(None, c_void_p, c_int, c_void_p)
def on_death(_view, _reason, _data):
    say(b"died")


@CFUNCTYPE(c_int, c_void_p)
def obey(_data):
    verb, _, rest = orders.get().rstrip(b"\n").partition(b" ")
    if verb == b"load":
        call("webkit_web_view_load_html", view, c_char_p(json.loads(rest).encode()), sys.argv[1].encode())
    elif verb == b"run":
        call("webkit_web_view_evaluate_javascript", view, c_char_p(rest), c_ssize_t(-1), None, None, None, None, None)
    else:
        call("webkit_web_view_terminate_web_process", view)
    return 0


def read_orders():
    for line in sys.stdin.buffer:
        orders.put(line)
        call("g_idle_add_full", 0, obey, None, None)
    os._exit(0)


orders = queue.SimpleQueue()
call("gtk_init", None, None)
view = call("webkit_web_view_new")
manager = call("webkit_web_view_get_user_content_manager", view)
call("g_signal_connect_data", manager, b"script-message-received::bothy", on_message, None, None, 0)
call("g_signal_connect_data", view, b"web-process-terminated", on_death, None, None, 0)
call("webkit_user_content_manager_register_script_message_handler", manager, b"bothy")
call("webkit_settings_set_enable_write_console_messages_to_stdout", call("webkit_web_view_get_settings", view), 1)
window = call("gtk_window_new", 0)
call("gtk_container_add", window, view)
call("gtk_widget_show_all", window)
threading.Thread(target=read_orders, daemon=True).start()
call("gtk_main")
