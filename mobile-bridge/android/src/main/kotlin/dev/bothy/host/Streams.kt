// Bodies, sockets and picked files. The page knows each only by a random id, and reads when it has room.
package dev.bothy.host

import java.io.InputStream
import java.io.OutputStream
import java.util.UUID
import java.util.concurrent.ConcurrentHashMap

class Stream(
    private val input: InputStream? = null,
    private val output: OutputStream? = null,
    /** Each thing that is read passes through it, and so does the null at the end. */
    private val filter: (ByteArray?) -> ByteArray? = { it },
    /** Nothing more will be written. */
    val end: () -> Unit = { output?.close() },
    val close: (abort: Boolean) -> Unit = { (input ?: output)?.close() },
) {
    private val buffer by lazy { ByteArray(CHUNK_BYTES) }

    /** Null at the end. */
    @Synchronized
    fun read(): ByteArray? {
        val size = (input ?: badCall()).read(buffer)
        return filter(if (size < 0) null else buffer.copyOf(size))
    }

    fun write(bytes: ByteArray) = (output ?: badCall()).write(bytes)
}

private const val MAX_STREAMS = 1024

class Streams {
    private val open = ConcurrentHashMap<String, Stream>()

    operator fun get(id: String) = open[id] ?: throw Failure("no-stream", "The stream has been closed.")

    /** It is closed at once if the call that opened it is no longer wanted. */
    fun add(call: Call, stream: Stream): Map<String, Any> {
        val id = UUID.randomUUID().toString().also { open[it] = stream }
        call.cancelled.thenRun { close(id, true) }
        if (open.size <= MAX_STREAMS) return mapOf("stream" to id)
        close(id, true)
        throw Failure("EMFILE", "Too many streams are open.")
    }

    fun close(id: String, abort: Boolean) {
        runCatching { open.remove(id)?.close?.invoke(abort) }
    }

    fun closeAll() = open.keys.forEach { close(it, true) }
}
