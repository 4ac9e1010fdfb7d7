// The app's lane, for an app without React Native. A call is Comlink's own message, so every method is here already.
package dev.bothy.host

import java.util.concurrent.CompletableFuture
import java.util.concurrent.Executors

/** A page that dies this often without ever being ready is not loaded again unasked. */
private const val MAX_FAILED_STARTS = 3

/** `show` puts a page in a new WebView, in place of the last. */
class Engine(private val host: Host, private val send: (String) -> Unit, private val show: (Page) -> Unit) {
    /** Called off the main thread, in order. A terminal's program waits for it. */
    @Volatile var onEvent: (workspace: String, event: Map<*, *>) -> Unit = { _, _ -> }

    /** Called after each start. It is the time to read again what is on screen. */
    @Volatile var onReady: () -> Unit = {}
    private val events = Executors.newSingleThreadExecutor()
    @Volatile private var ready = CompletableFuture<Peer>()
    private var failedStarts = 0

    /**
     * Calls a method of a workspace's engine, such as `files.list`, or with no workspace one of the device's. It waits
     * for the engine to be ready. If that dies meanwhile, it fails with the code `unknown-outcome`.
     */
    fun call(workspace: String?, method: String, vararg arguments: Any?): CompletableFuture<Any?> {
        // Null is what a method takes for an argument that is left out.
        val given = arguments.map { if (it == null) mapOf("type" to "RAW") else mapOf("type" to "RAW", "value" to it) }
        val message = mapOf("type" to "APPLY", "path" to method.split('.'), "argumentList" to given)
        val params = mapOf("workspace" to workspace, "message" to message).filterValues { it != null }
        return ready.thenCompose { it.call("engine", params) }.thenApply { cast<Map<*, *>>(it)["value"] }
    }

    @Synchronized
    fun start() {
        failedStarts = if (ready.isDone) 1 else failedStarts + 1
        if (failedStarts > MAX_FAILED_STARTS) return stop("The system keeps ending the engine as it starts.")
        if (ready.isDone) ready = CompletableFuture()
        runCatching { show(host.load(::appLane)) }.onFailure { stop(it.message ?: "The page could not be loaded.") }
    }

    private fun appLane(token: String): Peer {
        lateinit var peer: Peer
        peer = Peer(token, "app", send, { events }) { serve(it, peer) }
        return peer
    }

    @Synchronized
    fun stop(message: String) {
        if (ready.isDone) ready = CompletableFuture()
        ready.completeExceptionally(Failure("engine-stopped", message))
        host.stop()
    }

    private fun serve(call: Call, peer: Peer) {
        if (call.cancelled.isDone) return
        when (call.method) {
            "ready" -> if (ready.complete(peer)) onReady()
            "event" -> onEvent(call.params["workspace"], call.params["event"])
            "restart" -> start()
            "failed" -> stop(call.params["message"])
            else -> badCall("There is no ${call.method}.")
        }
    }
}
