// One end of one lane of the channel.
package dev.bothy.host

import java.io.ByteArrayOutputStream
import java.util.Base64
import java.util.concurrent.CompletableFuture
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.Executor
import java.util.concurrent.atomic.AtomicInteger
import org.json.JSONObject

const val VERSION = 1
const val PAGE_ADDRESS = "https://bothy.invalid/"
private const val MAX_FRAME_CHARACTERS = 64 shl 20
private const val MAX_CHUNKED_BYTES = 512 shl 20
private const val CHUNK_FIELDS = "\"kind\":\"chunk\",\"data\":\""

/** A call from the page. `cancelled` completes if the page stops wanting it, or ends. */
class Call(val method: String, val params: Params, val cancelled: CompletableFuture<Unit>)

private fun openingOf(token: String, lane: String) = """{"v":$VERSION,"token":"$token","lane":"$lane","""

/** Null for all that is not a frame of this version, from this load of the page. */
fun readFrame(token: String, text: String): JSONObject? {
    if (text.length > MAX_FRAME_CHARACTERS) return null
    // Base64 has no escapes, and a parser is slow to find that out.
    val head = listOf("native", "app").map { openingOf(token, it) + CHUNK_FIELDS }.find(text::startsWith)
    val frame = runCatching {
        if (head == null) JSONObject(text)
        else JSONObject("$head\"}").put("data", text.substring(head.length, text.length - 2))
    }
    return frame.getOrNull()?.takeIf { it.opt("v") == VERSION && it.opt("token") == token }
}

/** The script that gives a frame to a page. Another page has no function of the token's name, and learns nothing. */
fun deliveryOf(token: String, frame: String): String {
    val escaped = frame.replace("\\", "\\\\").replace("'", "\\'")
    return "window['$token']?.('$escaped')"
}

class Peer(
    token: String,
    private val lane: String,
    private val send: (String) -> Unit,
    private val executorFor: (method: String) -> Executor,
    private val serve: (Call) -> Any?,
) {
    private val opening = openingOf(token, lane)
    private val waiting = ConcurrentHashMap<Int, CompletableFuture<Any?>>()
    private val serving = ConcurrentHashMap<Int, CompletableFuture<Unit>>()

    /** What has come ahead of the next call or reply. Null when that must fail. */
    private var ahead: ByteArrayOutputStream? = ByteArrayOutputStream()
    private val lastId = AtomicInteger()
    @Volatile private var ending: Failure? = null

    fun call(method: String, params: Map<String, Any?>): CompletableFuture<Any?> {
        val id = lastId.incrementAndGet()
        val answer = CompletableFuture<Any?>().also { waiting[id] = it }
        runCatching { post(""""kind":"call","id":$id,"method":"$method","params":""", params) }
            .onFailure(answer::completeExceptionally)
        ending?.let(answer::completeExceptionally)
        return answer.also { it.whenComplete { _, _ -> waiting.remove(id) } }
    }

    /** Call it from one thread, in the order that the frames came. */
    fun receive(frame: JSONObject) {
        if (frame.opt("lane") != lane) return
        if (frame.opt("kind") == "chunk") return keep(frame.optString("data"))
        val id = frame.opt("id") as? Int ?: return
        when (frame.opt("kind")) {
            "call" -> answer(id, frame.optString("method"), take(frame.opt("params")))
            "reply" -> take(frame.opt("result"))
                .onSuccess { waiting[id]?.complete(it) }
                .onFailure { waiting[id]?.completeExceptionally(it) }
            "fail" -> waiting[id]?.completeExceptionally(Failure(frame.optString("code"), frame.optString("message")))
            "cancel" -> serving[id]?.complete(Unit)
        }
    }

    fun close() {
        ending = Failure("unknown-outcome", "The engine restarted during this call. Look before trying again.")
        waiting.values.forEach { it.completeExceptionally(ending) }
        serving.values.forEach { it.complete(Unit) }
    }

    private fun keep(data: String) {
        val kept = ahead ?: return
        val bytes = runCatching { Base64.getDecoder().decode(data) }.getOrNull()
        if (bytes == null || kept.size() + bytes.size > MAX_CHUNKED_BYTES) ahead = null else kept.write(bytes)
    }

    private fun take(json: Any?): Result<Any?> {
        val kept = ahead
        ahead = ByteArrayOutputStream()
        return runCatching { unpack(json, kept?.toByteArray() ?: badCall()) }
    }

    private fun answer(id: Int, method: String, params: Result<Any?>) {
        val cancelled = CompletableFuture<Unit>().also { serving[id] = it }
        executorFor(method).execute {
            runCatching {
                    val call = Call(method, Params(cast(params.getOrElse { badCall() })), cancelled)
                    post(""""kind":"reply","id":$id,"result":""", serve(call))
                }
                .onFailure {
                    // Another exception's message may name a file.
                    val failure = it as? Failure ?: Failure("failed", "$method failed with ${it.javaClass.simpleName}.")
                    post(""""kind":"fail","id":$id,"code":"${failure.code}","message":""", failure.message)
                }
            serving.remove(id)
        }
    }

    private fun post(fields: String, last: Any?) {
        val packer = Packer()
        val json = packer.pack(last)
        val bytes = packer.ahead.toByteArray()
        synchronized(this) {
            if (ending != null) return
            for (at in bytes.indices step CHUNK_BYTES) {
                val chunk = bytes.copyOfRange(at, minOf(at + CHUNK_BYTES, bytes.size))
                send("$opening$CHUNK_FIELDS${Base64.getEncoder().encodeToString(chunk)}\"}")
            }
            send("$opening$fields$json}")
        }
    }
}
