// The page's capabilities. It needs only the JVM: all that is Android's own is behind `Platform`.
package dev.bothy.host

import java.io.IOException
import java.util.UUID
import java.util.concurrent.Executors

interface Secrets {
    fun get(slot: String): String?

    /** Null deletes it. */
    fun set(slot: String, key: String?)
}

/** A conversation, as the system shows it. */
data class Shown(val workspace: String, val run: String, val title: String, val text: String)

/** Its methods are called off the main thread, and those that ask the person wait for the answer. */
interface Platform {
    val secrets: Secrets

    fun openSql(): Sql

    fun freeBytes(): Long

    fun asset(name: String): ByteArray?

    /** Null if the person cancels, here and in `pickPlace`. */
    fun askForKey(origin: String): String?

    /** Each with its name, which is no path. */
    fun pick(isPhoto: Boolean): List<Pair<String, Stream>>

    fun pickPlace(name: String): Stream?

    fun notify(notice: Shown)

    fun showWork(runs: List<Shown>, isPaused: Boolean)
}

class Page(val html: String, val token: String)

private val ASSET_NAME = Regex("""[\w-][\w.+-]*(/[\w-][\w.+-]*)*""")
private val KEY = Regex("[!-~]+")
private val ORDERED = listOf("store", "notice", "work")

/** One serves the whole app. `send` takes a frame for the page, from any thread. */
class Host(private val platform: Platform, private val send: (String) -> Unit) {
    private val reader = Executors.newSingleThreadExecutor()

    /** One thread, so a new page reads only after the last one's writes. */
    private val inOrder = Executors.newSingleThreadExecutor()
    private val sideBySide = Executors.newCachedThreadPool()
    private val store by lazy { Store(platform.openSql()) }
    @Volatile private var session: Session? = null

    /** The last of each thing that the system said. A page hears them once it has spoken. */
    private val news = LinkedHashMap<String, Map<String, Any?>>()

    private inner class Session(val token: String, val app: Peer?) {
        val streams = Streams()
        val peer = Peer(token, "native", send, ::executorFor) { serve(it, streams) }
        var hasSpoken = false
    }

    /** Ends all that the last page had open, and gives the next. Without `appLane`, the caller handles that lane. */
    fun load(appLane: (token: String) -> Peer? = { null }): Page {
        close()
        val token = UUID.randomUUID().toString()
        val html = platform.asset("index.html") ?: throw Failure("core-missing", "The app lacks Bothy's assets.")
        session = Session(token, appLane(token))
        return Page(html.decodeToString().replace("__BOTHY_TOKEN__", token), token)
    }

    /** For when no page follows, so that nothing is left on show, and nothing keeps the device awake. */
    fun stop() {
        close()
        inOrder.execute { platform.showWork(emptyList(), isPaused = false) }
    }

    private fun close() {
        val ended = session ?: return
        session = null
        ended.peer.close()
        ended.app?.close()
        sideBySide.execute(ended.streams::closeAll)
    }

    fun receive(text: String) =
        reader.execute {
            val session = session ?: return@execute
            val frame = readFrame(session.token, text) ?: return@execute
            if (!session.hasSpoken) news.forEach { (method, params) -> session.peer.call(method, params) }
            news.remove("opened")
            session.hasSpoken = true
            session.peer.receive(frame)
            session.app?.receive(frame)
        }

    /** `foreground`, `background`, `pause` or `memory`. */
    fun lifeCycle(state: String) {
        if (state == "memory") inOrder.execute { runCatching { store.dropCache() } }
        tell("lifecycle", mapOf("state" to state), isKept = state != "memory")
    }

    fun opened(workspace: String, run: String) =
        tell("opened", mapOf("workspace" to workspace, "run" to run), isKept = true)

    private fun tell(method: String, params: Map<String, Any?>, isKept: Boolean) =
        reader.execute {
            val listener = session?.takeIf { it.hasSpoken }
            listener?.peer?.call(method, params)
            if (isKept && (listener == null || method == "lifecycle")) news[method] = params
        }

    private fun executorFor(method: String) = if (method.substringBefore('.') in ORDERED) inOrder else sideBySide

    private fun shown(params: Params) = Shown(params["workspace"], params["run"], params["title"], params["text"])

    private fun keepKey(slot: String, key: String) {
        val advice = "The key is empty, or holds a space or another character that no key has."
        platform.secrets.set(slot, key.trim().takeIf(KEY::matches) ?: throw Failure("model-key", advice))
    }

    private fun enterKey(slot: String): Boolean {
        keepKey(slot, platform.askForKey(originOf(slot)) ?: return false)
        return true
    }

    private fun pick(call: Call, streams: Streams) =
        platform.pick(isPhoto = call.params.text("kind") == "photo").map { (name, stream) ->
            streams.add(call, stream) + ("name" to name)
        }

    private fun showWork(params: Params) =
        platform.showWork(params.list<Map<*, *>>("runs").map { shown(Params(it)) }, params["isPaused"])

    private fun <T> streaming(work: () -> T): T =
        try {
            work()
        } catch (error: IOException) {
            throw if ("ENOSPC" in error.message.orEmpty()) Failure("disk-full", "The storage is full.")
            else Failure("ECONNRESET", "The stream broke.")
        }

    private fun serve(call: Call, streams: Streams): Any? {
        val params = call.params
        return when (call.method) {
            "asset.read" -> platform.asset(params.text("name").takeIf(ASSET_NAME::matches) ?: badCall())
            "store.get" -> params.list<String>("keys").map { store.get(params["space"], it) }
            "store.has" -> params.list<String>("keys").map { store.has(params["space"], it) }
            "store.scan" -> store.scan(params)
            "store.keys" -> store.keys(params)
            "store.write" -> store.write(params)
            "store.drop" -> store.drop(params["space"])
            "store.compact" -> store.compact()
            "store.usage" -> mapOf("usedBytes" to store.usedBytes(), "freeBytes" to platform.freeBytes())
            "stream.read" -> streaming { streams[params["stream"]].read() }
            "stream.write" -> streaming { streams[params["stream"]].write(params["bytes"]) }
            "stream.end" -> streaming { streams[params["stream"]].end() }
            "stream.close" -> streams.close(params["stream"], params["abort"])
            "http.open" -> openHttp(call, streams, platform.secrets)
            "socket.resolve" -> resolve(params["name"])
            "socket.dial" -> dial(call, streams)
            "socket.authorities" -> authorities()
            "secret.enter" -> enterKey(params["slot"])
            "secret.keep" -> keepKey(params.text("slot").takeIf { it.startsWith("hub/") } ?: badCall(), params["key"])
            "secret.has" -> platform.secrets.get(params["slot"]) != null
            "secret.delete" -> platform.secrets.set(params["slot"], null)
            "picker.open" -> pick(call, streams)
            "picker.save" -> platform.pickPlace(params["name"])?.let { streams.add(call, it) }
            "notice.show" -> platform.notify(shown(params))
            "work.show" -> showWork(params)
            else -> badCall("There is no ${call.method}.")
        }
    }
}
