require "date"
require "json"
require "set"
require "time"
require_relative "java_collections"

module SnapHost
  # Documents from JSON to a script's maps and lists, and back.
  module Documents
    MAX_DEPTH = 200
    # Ruby's JSON damages or refuses half a surrogate pair, so a script holds one as its three bytes.
    ESCAPE = /\\ud[89ab]\h\h\\ud[c-f]\h\h|\\u(d[89a-f]\h\h)|\\./i
    HALF_PAIR = /(\xED[\xA0-\xBF][\x80-\xBF])/n

    class << self
      def parse(line)
        line = line.gsub(ESCAPE) { |escape| $1 ? [$1.hex].pack("U").b : escape } if line.match?(/\\ud/i)
        JSON.parse(line.force_encoding("UTF-8"), object_class: LinkedHashMap, array_class: ArrayList, max_nesting: false)
      end

      # `within` has the containers around the value.
      def json(value, trail = [], within = [])
        case value
        when nil then "null"
        when true, false, Integer then value.to_s
        when Float then value.finite? ? value.to_s : "null"
        when String, Symbol then quoted(value.to_s, trail)
        when Exception then quoted(readable(value.message), trail)
        when Time, DateTime then quoted(value.iso8601(value.strftime("%N").to_i.zero? ? 0 : 6), trail)
        when Date then quoted(value.iso8601, trail)
        when Hash, Array, Set then container(value, trail, within)
        else refuse(value, trail, "JSON has no such type")
        end
      end

      def readable(text)
        utf8(text).scrub
      end

      private

      def container(value, trail, within)
        refuse(value, trail, "it contains itself") if within.any? { |outer| outer.equal?(value) }
        refuse(value, trail.first(5), "it is nested more than #{MAX_DEPTH} deep below there") if within.size >= MAX_DEPTH
        within += [value]
        return "{#{fields(value, trail, within).join(',')}}" if value.is_a?(Hash)

        "[#{value.each_with_index.map { |item, index| json(item, trail + [index], within) }.join(',')}]"
      end

      def fields(map, trail, within)
        names = Set.new
        map.map do |key, item|
          case key
          when String, Symbol, Integer, Float, true, false then name = key.to_s
          else refuse(map, trail, "it has a key of type #{key.class}")
          end
          refuse(map, trail, "two of its keys are both written as #{name}") unless names.add?(name)
          "#{quoted(name, trail)}:#{json(item, trail + [name], within)}"
        end
      end

      def utf8(text)
        return text if text.encoding == Encoding::UTF_8
        return text.dup.force_encoding("UTF-8") if [Encoding::BINARY, Encoding::US_ASCII].include?(text.encoding)

        text.encode("UTF-8")
      end

      def quoted(text, trail)
        text = utf8(text)
        return JSON.generate(text) if text.valid_encoding?

        pieces = text.b.split(HALF_PAIR).each_with_index.map do |piece, index|
          next format("\\u%04x", piece.unpack1("U")) if index.odd?

          refuse(text, trail, "its bytes are not UTF-8") unless utf8(piece).valid_encoding?
          JSON.generate(utf8(piece))[1..-2]
        end
        "\"#{pieces.join}\""
      end

      def refuse(value, trail, reason)
        path = trail.map { |step| step.is_a?(Integer) ? "[#{step}]" : ".#{readable(step)}" }.join
        raise TypeError, "Cannot write the #{value.class.to_s.delete_prefix('SnapHost::')} at $#{path}: #{reason}."
      end
    end
  end
end
