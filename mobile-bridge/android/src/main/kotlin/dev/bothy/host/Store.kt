// The store port on SQLite: one table, in which each store has a space of keys.
package dev.bothy.host

import java.io.ByteArrayOutputStream

/** One connection, used from one thread. A full disk is a Failure with the code `disk-full`. */
interface Sql {
    /** Its arguments are strings and byte arrays. */
    fun change(statement: String, vararg arguments: Any)

    /** Each row's columns are strings and byte arrays. An empty blob may come as null. */
    fun query(statement: String, vararg arguments: String): List<List<Any?>>

    fun <T> transaction(work: () -> T): T
}

private const val LAYOUT = 1

/** Android's cursor holds 2 MB at a time, so a longer value is read in pieces. */
private const val PIECE_BYTES = 1 shl 20
private const val COLUMNS = "space TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, UNIQUE (space, key)"
private const val ROW = "FROM entries WHERE space = ? AND key = ?"

class Store(private val sql: Sql) {
    private var isRelaxed: Boolean? = null

    init {
        if (pragma("user_version") > LAYOUT) throw Failure("newer-format", "A newer version of the app wrote it.")
        sql.query("PRAGMA journal_mode = WAL")
        sql.change("CREATE TABLE IF NOT EXISTS entries ($COLUMNS)")
        sql.change("PRAGMA user_version = $LAYOUT")
    }

    fun get(space: String, key: String): ByteArray? =
        sql.query("SELECT substr(value, 1, $PIECE_BYTES) $ROW", space, key).firstOrNull()?.let { whole(space, key, it[0]) }

    fun has(space: String, key: String) = sql.query("SELECT 1 $ROW", space, key).isNotEmpty()

    fun keys(range: Params) = select("key", range).map { it[0] }

    fun scan(range: Params) =
        select("key, substr(value, 1, $PIECE_BYTES)", range).map { (key, first) ->
            listOf(key, whole(range["space"], key as String, first))
        }

    fun write(params: Params): Boolean {
        val space = params.text("space")
        val (rows, expected) = listOf("rows", "expected").map { params.pairs<ByteArray?>(it) }
        val relaxed: Boolean = params["relaxed"]
        if (relaxed != isRelaxed) sql.change("PRAGMA synchronous = ${if (relaxed) "NORMAL" else "FULL"}")
        isRelaxed = relaxed
        return sql.transaction {
            val holds = expected.all { (key, value) -> get(space, key).contentEquals(value) }
            if (holds) for ((key, value) in rows) put(space, key, value)
            holds
        }
    }

    fun drop(space: String) = sql.change("DELETE FROM entries WHERE space = ?", space)

    fun compact() {
        sql.change("VACUUM")
        sql.query("PRAGMA wal_checkpoint(TRUNCATE)")
    }

    fun usedBytes() = pragma("page_count") * pragma("page_size")

    fun dropCache() = sql.change("PRAGMA shrink_memory")

    private fun pragma(name: String) = sql.query("PRAGMA $name")[0][0].toString().toLong()

    private fun put(space: String, key: String, value: ByteArray?) =
        if (value == null) sql.change("DELETE $ROW", space, key)
        else sql.change("REPLACE INTO entries VALUES (?, ?, ifnull(?, x''))", space, key, value)

    private fun select(columns: String, range: Params): List<List<Any?>> {
        val above = if (range["skipsLower"]) ">" else ">="
        val order = if (range["reverse"]) "DESC" else "ASC"
        val within = "space = ? AND key $above ? AND key < ?"
        val limit = range.get<Number>("limit").toLong()
        val statement = "SELECT $columns FROM entries WHERE $within ORDER BY key $order LIMIT $limit"
        return sql.query(statement, range["space"], range["lower"], range["upper"])
    }

    private fun whole(space: String, key: String, first: Any?): ByteArray {
        var piece = first as ByteArray? ?: return ByteArray(0)
        if (piece.size < PIECE_BYTES) return piece
        val value = ByteArrayOutputStream().apply { write(piece) }
        while (piece.size == PIECE_BYTES) {
            val (row) = sql.query("SELECT substr(value, ?, $PIECE_BYTES) $ROW", "${value.size() + 1}", space, key)
            piece = row[0] as ByteArray? ?: break
            value.write(piece)
        }
        return value.toByteArray()
    }
}
